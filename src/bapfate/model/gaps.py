"""Where a predictor is missing, the well-covered features that track it carry its weight.

Counting a missing NO2 as average would leave out the part of winter that NO2 had been given.
"""

from collections.abc import Sequence

import numpy as np

from bapfate.model.curves import MIN_VALUES, Shapes
from bapfate.model.terms import MEASURED, FeatureRole

HEIR_COVERAGE = 0.9
"""A feature takes over from missing ones only if this share of the rows have it."""
HEIR_ROLES = ("pollutant", "predictor", "calendar")
"""A column's history goes missing with the column."""
HANDOVER_PENALTY = 20.0
"""As on the curves' own slopes."""


def hand_over_gaps(
    shapes: Sequence[Shapes], missing: np.ndarray, roles: Sequence[FeatureRole]
) -> list[np.ndarray]:
    """Regress each measured feature's shapes on the heirs' straight lines, and fill its gaps in place.

    Gives, for each feature, the slopes as features × its shapes. Its own row holds the constant.
    """
    is_covered = missing.mean(axis=0) <= 1 - HEIR_COVERAGE
    heirs = [
        column
        for column, role in enumerate(roles)
        if role in HEIR_ROLES and is_covered[column] and len(shapes[column].penalties)
    ]
    lines = np.column_stack([*(shapes[heir].at_rows[:, 0] for heir in heirs), np.ones(len(missing))])
    gram = lines.T @ lines + np.diag([HANDOVER_PENALTY] * len(heirs) + [0.0])
    inverse = np.linalg.inv(gram)
    handovers = []
    for column, one in enumerate(shapes):
        handover, gaps = np.zeros((len(roles), len(one.penalties))), missing[:, column]
        if roles[column] in MEASURED and len(one.penalties) and (~gaps).sum() >= MIN_VALUES:
            products = lines.T @ one.at_rows
            if is_covered[column]:
                # Nearly all rows count, so one inverse serves every such feature.
                slopes = inverse @ products / (1 - gaps.mean())
            else:
                slopes = np.linalg.solve(gram - lines[gaps].T @ lines[gaps], products)
            if column in heirs:
                # The same regression without the feature's own line.
                own = heirs.index(column)
                slopes -= np.outer(inverse[own], slopes[own] / inverse[own, own])
            handover[heirs] = slopes[:-1]
            handover[column] = slopes[-1]
            one.at_rows[gaps] = lines[gaps] @ slopes
        handovers.append(handover)
    return handovers
