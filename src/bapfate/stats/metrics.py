"""How close predictions come to observations."""

import numpy as np

LABELS = {
    "n": "Samples",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "r": "Pearson's r",
    "r_paper": "R = √R²",
    "ia": "Index of agreement (squared form)",
    "fac2": "FAC2",
    "mb": "Mean bias",
    "mge": "Mean gross error",
    "nmb": "Normalised mean bias",
    "nmge": "Normalised mean gross error",
    "coe": "Coefficient of efficiency",
    "ioa": "Index of agreement (refined)",
    "skill": "Skill against the seasonal mean",
    "coverage": "Share inside the 90% interval",
}


def score(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The first paper's metrics and those of openair's modStats. One that is undefined is NaN."""
    from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score

    mse, mae = mean_squared_error(observed, predicted), mean_absolute_error(observed, predicted)
    r2 = r2_score(observed, predicted) if np.ptp(observed) else np.nan
    error = predicted - observed
    anomaly = observed - observed.mean()
    predicted_anomaly = predicted - predicted.mean()
    squared, absolute = np.sum(error**2), np.sum(np.abs(error))
    spread = np.sum(np.abs(anomaly))
    norms = float(np.linalg.norm(anomaly) * np.linalg.norm(predicted_anomaly))
    with np.errstate(divide="ignore", invalid="ignore"):
        factor = (predicted / observed)[(predicted != 0) | (observed != 0)]
    metrics = {
        "n": len(observed),
        "mse": mse,
        "rmse": np.sqrt(mse),
        "mae": mae,
        "r2": r2,
        "r": quotient(anomaly @ predicted_anomaly, norms),
        "r_paper": np.sqrt(r2) if r2 >= 0 else np.nan,
        "ia": 1 - quotient(squared, np.sum((np.abs(predicted - observed.mean()) + np.abs(anomaly)) ** 2)),
        "fac2": quotient(np.sum((factor >= 0.5) & (factor <= 2)), len(factor)),
        "mb": error.mean(),
        "mge": mae,
        "nmb": quotient(error.sum(), observed.sum()),
        "nmge": quotient(absolute, observed.sum()),
        "coe": 1 - quotient(absolute, spread),
        # Willmott 2011, from -1 to 1; "ia" above is the paper's squared form, from 0 to 1.
        "ioa": 1 - quotient(absolute, 2 * spread) if absolute <= 2 * spread else 2 * spread / absolute - 1,
    }
    return {name: float(value) for name, value in metrics.items()}


def skill(observed: np.ndarray, predicted: np.ndarray, reference: np.ndarray) -> float:
    """The share of a reference forecast's squared error that the predictions remove."""
    return 1 - quotient(np.sum((predicted - observed) ** 2), np.sum((reference - observed) ** 2))


def quotient(numerator: float, denominator: float) -> float:
    """NaN where the denominator is zero."""
    return float(numerator / denominator) if denominator else float("nan")
