# The default study. docs/configuration.md explains every key; `bapfate --cfg job` prints them all.
defaults:
  - _self_
  - data: simulated
  - algo: hsa_sca
  - space: default
  - split: blocked
  - rules: default
  - experiment: null

steps: [describe, model, explain, rules, assess, report]
seed: 0
workers: null      # null: the cores at hand. It never changes a result
out: null          # the run's folder; null: a folder of its own under outputs/
cold_months: null  # null: October to March, or April to September in the southern hemisphere

search:
  population: 12
  budget: 48       # candidates evaluated in one tuning

describe:
  standards: null  # null: EU and WHO, and UK for its stations
  min_coverage: 0.126

explain:
  drivers: 4
  refits: 8
  group_correlation: 0.8
  bands: 5
  shap: rescale    # or permutation
  interaction_rows: 80
  normalise: true
  weather: null
  weather_window_days: null
  change_date: null
  controls: null

report:
  labels: null     # {column: name}, over the built-in display names
  columns: 2       # a figure's width, in a journal's columns
  width_mm: null   # any other width
  font: DejaVu Sans
  font_size: null  # points; null suits it to the width
  dpi: 300
  formats: [png, svg, pdf]

tracking:
  enabled: true
  experiment: bapfate
