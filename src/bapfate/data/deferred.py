"""Tables that are made only if somebody looks at them."""

from collections.abc import Callable, Iterator, Mapping

import pandas as pd

Tables = Mapping[str, pd.DataFrame]


class Deferred(Tables):
    """The weather's history takes as long as all the rest of loading, and only the model reads it."""

    def __init__(self, make: Callable[[], Tables]) -> None:
        self._tables: Tables | Callable[[], Tables] = make

    def _made(self) -> Tables:
        tables = self._tables
        if callable(tables):
            tables = self._tables = tables()
        return tables

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._made()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._made())

    def __len__(self) -> int:
        return len(self._made())

    def __reduce__(self) -> tuple[type, tuple[Tables]]:
        """Stored, or sent to a worker, it is a plain dict."""
        return dict, (dict(self),)


def each(tables: Tables, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Deferred:
    return Deferred(lambda: {name: change(table) for name, table in tables.items()})
