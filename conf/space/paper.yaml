# The first paper's box of six XGBoost hyperparameters, on the measured predictors alone.
defaults:
  - default
  - _self_

name: paper
