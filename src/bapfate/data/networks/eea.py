"""The European Environment Agency's time series: the Parquet files, and the CSV files that came before."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta, timezone

from bapfate.data.networks.declaration import Network, OtherLayoutError, column_named
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings

# From https://dd.eionet.europa.eu/vocabulary/aq/pollutant. A second code is that of gas and particles
# together. Codes of deposition are left unnamed, since they are no concentrations in air.
_CODES = {
    **{"SO2": (1,), "PM10": (5,), "O3": (7,), "NO2": (8,), "NOx": (9,), "CO": (10,), "NO": (38,)},
    **{"SPM": (4,), "PM2.5": (6001,), "PM1": (6002,), "C6H6": (20,), "toluene": (21,), "NH3": (35,)},
    **{"black carbon": (391,), "EC in PM10": (5771,), "OC in PM10": (5772,)},
    **{"EC in PM2.5": (1771,), "OC in PM2.5": (1772,)},
    **{"Pb in PM10": (5012,), "Cd in PM10": (5014,), "Ni in PM10": (5015,), "As in PM10": (5018,)},
    **{"Pb in PM2.5": (1012,), "Cd in PM2.5": (1014,), "Ni in PM2.5": (1015,), "As in PM2.5": (1018,)},
    **{"Pb": (12,), "Cd": (14,), "Ni": (15,), "As": (18,)},
    "BaP in PM10": (5029, 5129),
    "BaP in PM2.5": (1029, 1129),
    "BaP": (6015,),
    "Benzo(a)anthracene in PM10": (5610, 5609),
    "Benzo(b)fluoranthene in PM10": (5617, 5616),
    "Benzo(j)fluoranthene in PM10": (5759, 5762),
    "Benzo(k)fluoranthene in PM10": (5626, 5625),
    "Benzo(b,j,k)fluoranthene in PM10": (5380,),
    "Indeno(1,2,3-cd)pyrene in PM10": (5655, 5654),
    "Dibenzo(a,h)anthracene in PM10": (5419, 5763),
    "Benzo(ghi)perylene in PM10": (5623,),
    "Benzo(e)pyrene in PM10": (5381,),
    "Chrysene in PM10": (5406,),
}
_POLLUTANTS = {str(code): name for name, codes in _CODES.items() for code in codes}
# Each country names its sampling points in its own way. The first pattern that fits finds the station.
_STATION_IN_POINT = (
    r"(?<![A-Z])({country}\d{{4}}[A-Z])",  # PL/SPO_PL0194A_5029_001, IE/SPO.IE.IE0131ASample1_8
    r"(?<![A-Z])({country}(?=[A-Z]*\d)[A-Z\d]{{4,7}})(?![A-Z\d])",  # DE/SPO.DE_DEBE010_PM2, FR/SPO-FR04024_8
    r"SP_(\d{{8}})_",  # ES/SP_28079018_27_M
    r"SPO\.(\d\d\.[^.]+)\.",  # AT/SPO.09.A23.65516.5.1: the network, then its station
    r"SPO[-_.](.+?)_0*{code}(?:_|$)",
)


def _country(table: Table) -> str | None:
    name = column_named(table, "Countrycode|Namespace|AirQualityStationEoICode")
    countries = {cell[:2] for cell in table.cells[name].unique()} if name else set()
    return countries.pop() if len(countries) == 1 else None


EEA = Network(
    name="EEA",
    signature=r"AirPollutant,.*Concentration,.*DatetimeBegin",
    columns={
        "station": "AirQualityStationEoICode|AirQualityStation|Samplingpoint",
        "parameter": "AirPollutant|Pollutant",
        "value": "Concentration|Value",
        "unit": "UnitOfMeasurement|Unit",
        "start": "DatetimeBegin|Start",
        "end": "DatetimeEnd|End",
        "flag": "Validity",
    },
    flags=Flags(invalid=r"-\d+(\.0)?", below=r"2(\.0)?", halved=r"3(\.0)?"),
    country=_country,
    credit=("Air quality data: European Environment Agency.",),
)

GEODAIR = Network(
    name="Geod'air",
    signature=r"\ADate de début,Date de fin,Organisme,.*validité",
    columns={
        "station": "code site",
        "parameter": "Polluant",
        "value": "valeur",
        "unit": "unité de mesure",
        "start": "Date de début",
        "end": "Date de fin",
        "flag": "validité",
    },
    # France publishes what it reports to the EEA, with the same codes of validity.
    flags=EEA.flags,
    country="FR",
    credit=("Air quality data: Geod'air (LCSQA).",),
)


def _with_codes_named(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    table = find_table(sheet, settings)
    if not {"Samplingpoint", "Pollutant"} <= set(table.cells):
        raise OtherLayoutError(f"{sheet.place}: lacks the EEA's columns Samplingpoint and Pollutant.")
    points, codes = table.cells["Samplingpoint"], table.cells["Pollutant"].str.removesuffix(".0")
    firsts = ~points.duplicated()
    stations = {
        point: _station(point, code) for point, code in zip(points[firsts], codes[firsts], strict=True)
    }
    names = {code: _POLLUTANTS.get(code, f"pollutant {code}") for code in codes.unique() if code.isdigit()}
    cells = table.cells.assign(
        Samplingpoint=points.map(stations),
        Pollutant=codes.replace(names),
        Countrycode=points.map({point: point[:2] * (point[2:3] == "/") for point in stations}),
    )
    note = "This sampling point does not name its station. data.rename_stations joins those of one station."
    is_unnamed = any("/" in station for station in stations.values())
    yield replace(table, cells=cells, notes=table.notes + (note,) * is_unnamed)


def _station(point: str, code: str) -> str:
    country = point[:2] if re.match("[A-Z]{2}/", point) else "[A-Z]{2}"
    patterns = (pattern.format(country=country, code=re.escape(code)) for pattern in _STATION_IN_POINT)
    return next((found[1] for pattern in patterns if (found := re.search(pattern, point))), point)


EEA_PARQUET = replace(
    EEA,
    signature=r"Samplingpoint,Pollutant,Start,End,Value",
    tables=_with_codes_named,
    zone=timezone(timedelta(hours=1)),
)
