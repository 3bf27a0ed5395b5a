"""The correlation matrix and its principal components, as a linear check on the rules (section 3.3)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples

FEWEST_PAIRS = 10


@dataclass(frozen=True, eq=False)
class Components:
    correlation: pd.DataFrame
    """Pearson's r, on the samples that have both values (the paper's Figure 7)."""
    variance: pd.DataFrame
    """A row per component (Table 6)."""
    loadings: pd.DataFrame
    """Variables by the components kept (Table 7). The target's loadings are never negative."""
    notes: tuple[str, ...] = ()
    bearings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For the two variables that stand for a wind direction: its column, and the side."""

    def name_of(self, variable: str, names: Callable[[str], str]) -> str:
        column, side = self.bearings.get(variable, (variable, None))
        return f"{names(column)} (from {side})" if side else names(column)

    def with_target(self, target: str) -> pd.DataFrame:
        """Each variable's loading on the target's main component, and its association over all kept."""
        if target not in self.loadings.index:
            return pd.DataFrame(columns=["pca_loading", "pca_association"], dtype=float)
        own = self.loadings.loc[target]
        return pd.DataFrame(
            {"pca_loading": self.loadings[own.idxmax()], "pca_association": self.loadings @ own}
        )


def principal_components(samples: Samples, strata: np.ndarray | None = None) -> Components:
    """Given strata, of each value's departure from the mean of its own."""
    variables, bearings = {}, {}
    for name in (samples.target, *samples.predictors):
        values = samples.values[name]
        if samples.columns[name].is_direction:
            for side, part in (("east", np.sin), ("north", np.cos)):
                variables[f"{name} (from {side})"] = part(np.radians(values))
                bearings[f"{name} (from {side})"] = name, side
        else:
            variables[name] = values
    table = pd.DataFrame(variables)
    spread = table.std()
    if strata is not None:
        table -= table.groupby(strata).transform("mean")
    varies = (table.count() >= FEWEST_PAIRS) & (spread > 0) & (table.std() > 1e-9 * spread)
    return replace(components_of(table.loc[:, varies].corr(min_periods=FEWEST_PAIRS)), bearings=bearings)


def components_of(correlation: pd.DataFrame) -> Components:
    """Unrotated components of a correlation matrix. Those with an eigenvalue above 1 are kept."""
    eigenvalues, vectors = np.linalg.eigh(correlation.fillna(0).to_numpy(dtype=float))
    eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]
    notes = []
    if unknown := int(correlation.isna().to_numpy().sum()) // 2:
        notes.append(f"The PCA takes as zero the correlations that too few samples can give ({unknown}).")
    # Correlations from different samples need not fit together, and then an eigenvalue falls below zero.
    eigenvalues = np.maximum(eigenvalues, 0)
    names = np.array([f"PC{number + 1}" for number in range(len(eigenvalues))], dtype=str)
    kept = (eigenvalues > 1) | (names == "PC1")
    percent = 100 * eigenvalues / (eigenvalues.sum() or 1)
    variance = pd.DataFrame(
        {
            "component": names,
            "eigenvalue": eigenvalues,
            "variance_pct": percent,
            "cumulative_pct": np.cumsum(percent),
            "kept": kept,
        }
    )
    loadings = (vectors * np.where(vectors[:1] < 0, -1, 1) * np.sqrt(eigenvalues))[:, kept]
    return Components(
        correlation, variance, pd.DataFrame(loadings, correlation.index, names[kept]), tuple(notes)
    )
