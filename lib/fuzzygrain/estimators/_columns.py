"""Turning a mixed table into floats: numbers and times as they are, categories as codes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils import check_array

MISSING = np.inf  # a neighbour of itself alone; infinity in the input is refused

_KINDS = {
    **dict.fromkeys(["integer", "floating", "decimal"], "number"),
    **dict.fromkeys(["datetime", "datetime64", "date"], "time"),
    **dict.fromkeys(["timedelta", "timedelta64"], "duration"),
}


@dataclass(frozen=True)
class Column:
    """How one column was read at fit. `kind` is "number", "time", "duration" or "category"."""

    name: Any
    kind: str
    categories: pd.Index | None = None

    def encode(self, values: pd.Series) -> np.ndarray:
        if self.categories is not None:
            codes, seen = _factorize(values, self.name)
            return np.append(self.categories.get_indexer(seen), MISSING)[codes]  # unseen gives -1
        missing = values.isna().to_numpy()
        floats = np.full(len(values), MISSING)
        if not missing.all():
            known = self._floats(values[~missing] if missing.any() else values)
            if not np.isfinite(known).all():
                raise _infinite(self.name)
            floats[~missing] = known
        return floats

    def _floats(self, values: pd.Series) -> np.ndarray:
        if values.dtype == "category":
            values = values.astype(object)
        if _kind(values) != self.kind:
            odd = next((v for v in values if _kind(pd.Series([v])) != self.kind), values.iloc[0])
            raise ValueError(f"Column {self.name!r} held {self.kind}s at fit, but now holds {odd!r}.")
        if self.kind == "time" and values.dtype == object:  # pandas 2 would refuse years such as 9999
            return np.array([pd.Timestamp(value).timestamp() for value in values])
        if self.kind == "time":
            values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        if self.kind != "number":
            values = pd.to_timedelta(values).dt.total_seconds()
        return values.to_numpy(dtype=float)


def as_frame(X: Any) -> pd.DataFrame:
    """`X` as a non-empty DataFrame, with the types of its cells kept."""
    if not isinstance(X, pd.DataFrame):
        if hasattr(X, "columns"):  # another library's frame
            return as_frame(pd.DataFrame({name: list(X[name]) for name in X.columns}))
        # Left to NumPy, a list of rows with some text in it would become all text.
        cells = check_array(X, dtype=object if isinstance(X, list | tuple) else None, ensure_all_finite=False)
        return pd.DataFrame(cells, copy=False)
    if 0 in X.shape:
        raise ValueError(f"The table needs at least one row and one column, but has shape {X.shape}.")
    return X


def read_columns(table: pd.DataFrame, categorical: Any = "auto") -> tuple[list[Column], np.ndarray]:
    """Each column's reading, and the encoded table."""
    listed = _listed(table, categorical)
    columns, encoded = [], np.empty(table.shape, order="F")
    for c, (name, values) in enumerate(table.items()):
        kind = "category" if c in listed else _kind(values)
        if kind == "category" or values.isna().all():
            codes, categories = _factorize(values, name)
            columns.append(Column(name, "category", categories))
            encoded[:, c] = np.where(codes < 0, MISSING, codes)
        else:
            columns.append(Column(name, kind))
            encoded[:, c] = columns[c].encode(values)
    return columns, encoded


def encode(table: pd.DataFrame, columns: list[Column]) -> np.ndarray:
    """New rows, encoded as the rows at fit were."""
    return np.array([column.encode(v) for column, (_, v) in zip(columns, table.items(), strict=True)]).T


def _kind(values: pd.Series) -> str:
    if types.is_complex_dtype(values):
        raise ValueError(f"Complex data not supported (column {values.name!r}).")
    if values.dtype == object:
        values = values.dropna()  # among numbers, NaT would make the column look mixed
    inferred = types.infer_dtype(values)
    if inferred.startswith("mixed") and all(types.is_number(v) and not types.is_bool(v) for v in values):
        return "number"
    return _KINDS.get(inferred, "category")


def _infinite(name: Any) -> ValueError:
    return ValueError(f"Column {name!r} holds infinity. Use a number or leave the cell empty.")


def _factorize(values: pd.Series, name: Any) -> tuple[np.ndarray, pd.Index]:
    try:
        codes, categories = pd.factorize(values)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r}: each cell of the argument must be a string, a number or a date ({error})."
        ) from error
    categories = categories.astype(object)
    if np.inf in categories or -np.inf in categories:
        raise _infinite(name)
    return codes, categories


def _listed(table: pd.DataFrame, categorical: Any) -> set[int]:
    """The positions of the columns that the caller declared categorical."""
    m = table.shape[1]
    if isinstance(categorical, str) and categorical in ("auto", "all"):
        return set(range(m if categorical == "all" else 0))
    if isinstance(categorical, str) or not isinstance(categorical, Iterable):
        raise ValueError(f'categorical must be "auto", "all" or a list of columns, got {categorical!r}.')
    entries = list(categorical)
    if any(map(types.is_bool, entries)):
        if len(entries) != m or not all(map(types.is_bool, entries)):
            raise ValueError(f"A mask given as categorical needs one boolean for each of the {m} columns.")
        return {c for c in range(m) if entries[c]}
    listed = set()
    for entry in entries:
        if entry in table.columns:
            listed |= {c for c, name in enumerate(table.columns) if name == entry}
        elif types.is_integer(entry) and 0 <= entry < m:
            listed.add(int(entry))
        else:
            raise ValueError(f"categorical lists {entry!r}, which is not a column's name or position.")
    return listed
