"""The one regression behind annual estimates, trends, changes and cuts.

It is quasi-Poisson with a log link. So its terms multiply, and it fits sums: a winter week counts for what it
adds to the annual mean, where a fit to logarithms would give a summer week as much say.
"""

import warnings

import numpy as np

LEAST_PENALTY = 1e-3
"""In days. Keeps a fit finite where two terms are alike, or a term's samples are all zero."""
NOTHING = 1e-30
"""The level of a record of zeros."""


def regress(
    observed: np.ndarray,
    days: np.ndarray,
    terms: np.ndarray,
    blocks: np.ndarray,
    penalties: np.ndarray | float = 0.0,
    block_count: int | None = None,
) -> np.ndarray:
    """Coefficients, the intercept first. Row 0 is the fit, and row 1 + b the fit without block b.

    Samples weigh by their `days`. A term's ridge penalty is in days too: that of a term of unit variance
    halves its coefficient in a record of so many days.
    """
    from scipy.linalg import LinAlgWarning
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import PoissonRegressor

    observed = np.maximum(observed, 0)
    scale = np.average(observed, weights=days)
    relative = observed / scale if scale else np.ones(len(observed))
    ridge = np.broadcast_to(np.maximum(penalties, LEAST_PENALTY), terms.shape[1])
    # The library has one penalty for all terms, so each is scaled to get its own.
    stretch = np.sqrt(LEAST_PENALTY / ridge)
    model = PoissonRegressor(alpha=LEAST_PENALTY / days.sum(), solver="newton-cholesky", tol=1e-8)
    with warnings.catch_warnings():
        # The solver warns when it changes to another, which finds the same optimum.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        model.fit(terms * stretch, relative, sample_weight=days)
    fitted = np.r_[model.intercept_, model.coef_ * stretch]

    # One Newton step from the fit stands for each refit (Pregibon, 1981).
    design = np.column_stack([np.ones(len(terms)), terms])
    expected = np.exp(design @ fitted)
    weighted = design * (days * expected)[:, None]
    curvature = design.T @ weighted + np.diag(np.r_[LEAST_PENALTY, ridge])
    surprise = days * (relative - expected)
    coefficients = np.tile(fitted, (1 + (block_count or blocks.max() + 1), 1))
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        own = design[rows].T
        coefficients[1 + block] -= np.linalg.solve(curvature - own @ weighted[rows], own @ surprise[rows])
    coefficients[:, 0] += np.log(scale or NOTHING)
    return coefficients
