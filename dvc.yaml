# Data, study, sweep and comparison, with no download. The real measurements: experiments/wroclaw/dvc.yaml.
stages:
  data:
    cmd: python -m src.run inspect ${data.read} --to outputs/pipeline/samples.csv
    deps:
      - ${data.watch}
      - conf/data
      - src/bapfate/data
    outs:
      - outputs/pipeline/samples.csv

  study:
    cmd: >-
      python -m src.run data.path=outputs/pipeline/samples.csv out=outputs/pipeline/study
      ${study.overrides}
    deps:
      - outputs/pipeline/samples.csv
      - conf
      - src/bapfate
    outs:
      - outputs/pipeline/study

  sweep:
    cmd: >-
      python -m src.run data.path=outputs/pipeline/samples.csv out=outputs/pipeline/sweep
      "steps=[model]" tracking.experiment=pipeline hydra/launcher=joblib
      -m algo=${sweep.algos} "seed=range(${sweep.seeds})" ${sweep.overrides}
    params:
      - conf/config.yaml: [search]
    deps:
      - outputs/pipeline/samples.csv
      - conf/algo
      - conf/experiment
      - conf/space
      - conf/split
      - src/bapfate/model
      - src/bapfate/search
      - src/bapfate/stats
      - src/bapfate/study.py
    outs:
      - outputs/pipeline/sweep

  compare:
    cmd:
      # A sweep that was pulled, not run here, is not in this MLflow store yet.
      - python -m src.run track outputs/pipeline/sweep
      - python -m src.run compare --experiment pipeline --to outputs/pipeline/comparison
    deps:
      - outputs/pipeline/sweep
      - src/bapfate/app
      - src/bapfate/report
      - src/bapfate/stats
    outs:
      - outputs/pipeline/comparison

metrics:
  - outputs/pipeline/study/summary.json

plots:
  - outputs/pipeline/study/predictions.csv:
      template: scatter
      x: observed
      y: predicted
      title: Predictions for held-out samples
  - outputs/pipeline/study/importance.csv:
      template: bar_horizontal_sorted
      x: relative_pct
      y: predictor
      title: Relative importance (%)
