"""The recipes that a user would pick instead. Runs in an environment of its own, without bapfate.

python peers.py JOB.npz RECIPE SEED prints the held-out predictions and the seconds of one fit, as JSON.
"""

import json
import sys
import time

import numpy as np

PAPER_BOX = {
    "learning_rate": (0.1, 0.9),
    "min_child_weight": (1, 10),
    "subsample": (0.01, 1),
    "colsample_bytree": (0.01, 1),
    "max_depth": (3, 10),
    "gamma": (0, 0.8),
}


def paper(table, observed, seed):
    """mealpy's SCA, 40 agents for 20 iterations, over the paper's box, scored on a random 30%."""
    from mealpy import SCA, FloatVar
    from xgboost import XGBRegressor

    selection, train = np.split(
        np.random.default_rng(seed).permutation(len(table)), [round(0.3 * len(table))]
    )

    def regressor(position):
        params = dict(zip(PAPER_BOX, position, strict=True))
        return XGBRegressor(**params | {"max_depth": round(params["max_depth"])})

    def mse(position):
        predicted = regressor(position).fit(table[train], observed[train]).predict(table[selection])
        return np.mean((predicted - observed[selection]) ** 2)

    lower, upper = zip(*PAPER_BOX.values(), strict=True)
    problem = {"obj_func": mse, "bounds": FloatVar(lower, upper), "minmax": "min", "log_to": None}
    best = SCA.OriginalSCA(epoch=20, pop_size=40).solve(problem, seed=seed)
    return regressor(best.solution).fit(table, observed)


def untuned(table, observed, seed):
    from xgboost import XGBRegressor

    return XGBRegressor(random_state=seed).fit(table, observed)


def flaml(table, observed, seed):
    """normet's engine."""
    from flaml import AutoML

    automl = AutoML(task="regression", metric="mse", estimator_list=["lgbm"], time_budget=12, verbose=0)
    # On a few hundred rows it gets through more trials on one thread.
    automl.fit(table, observed, seed=seed, n_jobs=1)
    return automl


def random_forest(table, observed, seed):
    """With rmweather's defaults."""
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(
        300, min_samples_split=6, max_features="sqrt", n_jobs=-1, random_state=seed
    )
    return _on_medians(forest).fit(table, observed)


def extra_trees(table, observed, seed):
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(300, min_samples_leaf=2, max_features=0.5, n_jobs=-1, random_state=seed)
    return _on_medians(forest).fit(table, observed)


def ebm(table, observed, seed):
    """An explainable boosting machine, with 2 outer bags in place of interpret's 14, for time."""
    from interpret.glassbox import ExplainableBoostingRegressor

    return ExplainableBoostingRegressor(outer_bags=2, n_jobs=1, random_state=seed).fit(table, observed)


def _on_medians(forest):
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline

    return make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), forest)


RECIPES = {recipe.__name__: recipe for recipe in (paper, untuned, flaml, random_forest, extra_trees, ebm)}
WITHOUT_CALENDAR = ("paper", "untuned")


def main():
    path, name, seed = sys.argv[1:]
    job = np.load(path)
    table = job["predictors"] if name in WITHOUT_CALENDAR else np.hstack([job["predictors"], job["calendar"]])
    if name == "paper":
        # Imported before the clock starts, as bapfate is.
        import mealpy  # noqa: F401
        import xgboost  # noqa: F401

    predicted, seconds = np.full(len(table), np.nan), []
    for train, test in zip(job["train"], job["test"], strict=True):
        started = time.perf_counter()
        model = RECIPES[name](table[train], job["observed"][train], int(seed))
        seconds.append(time.perf_counter() - started)
        predicted[test] = model.predict(table[test])
    print(json.dumps({"predicted": predicted.tolist(), "seconds": np.mean(seconds)}))


if __name__ == "__main__":
    main()
