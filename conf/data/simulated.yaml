# The simulated station, unless path names your own files. docs/data.md explains every key.
source: null          # a built-in data set; with no path either, the simulated station
path: null            # a file, a folder, a wildcard, or a list of them
folder: null          # data=wroclaw only: where the originals are, instead of downloading them

target: null          # null: B[a]P under any of its usual spellings
predictors: null      # null: all other measurements, except other PAHs when the target is one
exclude: null         # columns to leave out
station: null         # stations to keep
rename_stations: null # {old: new}: join a station's codes, or pair a weather station with it
weather: null         # open-meteo: fetch hourly ERA5 for each station's coordinates and period
weather_stations: null # {air station: weather station}, in place of the nearest
latitude: null        # the station's position, where no file gives it
longitude: null
units: null           # {bap: ng/m3}, where the file states none
scale: null           # {bap: 1000} multiplies a column; {bap: {2019-01-01: 0.001}} from that date on
limits: null          # {bap: 0.1}: detection limits, where the file states none
screen: true          # set aside lone wild values and dates, and refuse a change of unit
pools: true           # one result repeated on consecutive days becomes one sample
resample: null        # daily or monthly
coverage: 0.75        # the share of a sample's time that an average must cover

# How to read a file. null: worked out from the file.
sheet: null           # a name or number, or a list of them
encoding: null
separator: null
decimal: null         # point or comma
header_row: null      # counted from 1
missing: null         # further words or numbers that mean "no value"
station_column: null
parameter_column: null # in a long table, the column that names what was measured
value_column: null    # and the column that holds the values
time: null            # the column or columns that hold the time
date_order: null      # dmy, mdy or ymd
date_format: null     # such as '%d%m%Y'
stamp: null           # start or end: which edge of its period a time stamp marks
duration: null        # of one row, such as 1h or 7D
timezone: null        # of stamps without an offset, such as UTC or Europe/Warsaw
duplicates: refuse    # rows with one time and different values: refuse, mean, first or last
per_file: null        # {weather.csv: {stamp: end}}: these keys for one file alone
