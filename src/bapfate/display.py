"""How samples and results show themselves at a prompt and in a notebook."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd

ROWS_SHOWN = 6
COLUMNS_SHOWN = 14
TABLES_NAMED = 8


class Displayed:
    """A one-line `repr`, and HTML that folds each table away under its name."""

    def __init_subclass__(cls) -> None:
        # A dataclass keeps only the `__repr__` that stands in its own body, and would print every field.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Displayed.__repr__  # type: ignore[method-assign]

    def tables(self) -> Mapping[str, pd.DataFrame]:
        return {}

    def _described(self) -> str:
        names = list(self.tables())
        return f"tables {', '.join(names[:TABLES_NAMED])}{', …' * (len(names) > TABLES_NAMED)}"

    def _shown(self) -> Mapping[str, pd.DataFrame]:
        return self.tables()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._described()}>"

    def _repr_html_(self) -> str:
        heading = f"<p><b>{type(self).__name__}</b>: {escape(self._described())}</p>"
        tables = (_folded(*named, is_open=not place) for place, named in enumerate(self._shown().items()))
        notes: Any = getattr(self, "notes", ())
        return "".join([heading, *tables, *(f"<p><small>{escape(note)}</small></p>" for note in notes)])


def _folded(name: str, table: pd.DataFrame, *, is_open: bool) -> str:
    rows = table.head(ROWS_SHOWN).to_html(index=False, max_cols=COLUMNS_SHOWN, float_format="{:.4g}".format)
    summary = f"<summary>{escape(name)}: {len(table):,} × {table.shape[1]}</summary>"
    return f"<details{' open' * is_open}>{summary}{rows}</details>"
