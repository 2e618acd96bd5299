"""The one rule for what a column holds, and a mixed table as floats: seconds for times, codes for text."""

from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils import check_array

from .._threads import map_columns

MISSING = np.inf  # a neighbour of itself alone; infinity in the input is refused
UNSEEN = 2**40  # the code of a category that no row held at fit
FEW_ROWS = 16  # up to here, looking up each cell is quicker than asking pandas for each column

Cells: TypeAlias = pd.DataFrame | np.ndarray

_KIND_OF_DTYPE = {"b": "boolean", "i": "number", "u": "number", "f": "number", "M": "time", "m": "duration"}
_KIND_OF_OBJECTS = {
    "boolean": "boolean",
    **dict.fromkeys(["integer", "floating", "decimal"], "number"),
    **dict.fromkeys(["datetime", "datetime64", "date"], "time"),
    **dict.fromkeys(["timedelta", "timedelta64"], "duration"),
}


def kind_of(values: pd.Series) -> str:
    """What a column holds: "number", "time", "duration", "boolean" or "category". Gaps have no say."""
    dtype = values.dtype
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported (column {values.name!r}).")
    if dtype.name.startswith(("category", "dictionary", "str")):
        return "category"
    if dtype.kind in _KIND_OF_DTYPE:
        return _KIND_OF_DTYPE[dtype.kind]
    cells = values.dropna().to_numpy(dtype=object)
    inferred = types.infer_dtype(cells)
    if inferred.startswith("mixed") and all(types.is_number(v) and not types.is_bool(v) for v in cells):
        return "number"
    return _KIND_OF_OBJECTS.get(inferred, "category")


def as_cells(X: Any) -> Cells:
    """A numeric matrix as it is, and anything else as a DataFrame with the types of its cells kept."""
    if hasattr(X, "columns") and not isinstance(X, pd.DataFrame):  # Polars or Arrow
        X = pd.DataFrame({name: np.asarray(X[name]) for name in getattr(X, "column_names", X.columns)})
    if not isinstance(X, pd.DataFrame) and not (type(X) is np.ndarray and X.ndim == 2 and X.size):
        # Left to NumPy, a list of rows with some text in it would become all text.
        X = check_array(X, dtype=object if isinstance(X, list | tuple) else None, ensure_all_finite=False)
    if 0 in X.shape:
        raise ValueError(f"The table needs at least one row and one column, but has shape {X.shape}.")
    return pd.DataFrame(X, copy=False) if isinstance(X, np.ndarray) and X.dtype.kind not in "biuf" else X


def each_known(
    work: Callable[[np.ndarray, np.ndarray], None], columns: np.ndarray, wanted: np.ndarray
) -> None:
    """`work(places, values)` on the `wanted` columns less their gaps. Those with as many gaps go together."""

    def some(block: slice) -> None:
        own = block.start + np.flatnonzero(wanted[block])
        if len(own) == block.stop - block.start and columns[block].max() < MISSING:
            return work(own, columns[block])  # with no copy
        gaps = np.count_nonzero(columns[own] == MISSING, axis=1)
        for count in np.unique(gaps):
            places = own[gaps == count]
            values = columns[places]
            work(places, values[values != MISSING].reshape(len(places), -1) if count else values)

    map_columns(some, columns)


def as_text(value: Any) -> str:
    """A value in full. The numbers 1 and 1.0 are both "1"."""
    return str(value).removesuffix(".0") if types.is_float(value) else str(value)


class Schema:
    """How each column of a table was read at fit, so that new rows are read in the same way.

    `kinds` holds each column's `kind_of`, or "empty" if it had only gaps. `codes` maps the position of each
    column that is not a measurement to a dict from its categories to their codes, the commonest first.
    """

    def read(self, table: Cells, categorical: Any = "auto") -> np.ndarray:
        """Learn the columns, and return the table encoded."""
        self.names = list(getattr(table, "columns", range(table.shape[1])))
        self.codes: dict[int, dict[Any, int]] = {}
        self._zoned: set[int] = set()
        listed = _listed(self.names, categorical)
        encoded, self.kinds = _plain_columns(table)
        for c in np.flatnonzero(
            (self.kinds != "number") | listed | (encoded.min(axis=0) == MISSING)
        ).tolist():
            values = _column(table, c)
            empty = np.all(pd.isna(values.iloc[0])) and values.isna().all()
            self.kinds[c] = "empty" if empty else "category" if listed[c] else kind_of(values)
            if self.kinds[c] in ("category", "empty"):
                found, categories = _factorize(values)
                order = np.array(
                    sorted(range(len(categories)), key=lambda i: as_text(categories[i])), dtype=int
                )
                order = order[np.argsort(-np.bincount(found + 1)[1:][order], kind="stable")]
                self.codes[c] = {categories[i]: code for code, i in enumerate(order.tolist())}
                encoded[:, c] = np.append(np.argsort(order), MISSING)[found]
                continue
            if self.kinds[c] == "boolean":
                self.codes[c] = {False: 0, True: 1}
            if self.kinds[c] == "time" and pd.Timestamp(values.iloc[values.notna().argmax()]).tz:
                self._zoned.add(c)
            encoded[:, c] = self._encode_column(c, values)
        return encoded

    def encode(self, table: Cells) -> np.ndarray:
        """New rows, encoded as the rows at fit were."""
        if len(table) <= FEW_ROWS and isinstance(table, pd.DataFrame):
            rows = table.to_numpy(dtype=object).tolist()
            encoded = np.array([[self._familiar(c, value) for c, value in enumerate(row)] for row in rows])
            left = np.isnan(encoded).any(axis=0)
        else:
            encoded, kinds = _plain_columns(table)
            left = kinds != self.kinds
        for c in np.flatnonzero(left).tolist():
            encoded[:, c] = self._encode_column(c, _column(table, c))
        return encoded

    def measurement(self, c: int, encoded: float) -> Any:
        """The number, time or duration that a float stands for. Times with a zone come back in UTC."""
        if self.kinds[c] == "time":
            time = pd.Timestamp(np.datetime64(round(Decimal(encoded) * 10**6), "us"))
            return time.tz_localize("UTC") if c in self._zoned else time
        if self.kinds[c] == "duration":
            return pd.Timedelta(np.timedelta64(round(Decimal(encoded) * 10**6), "us"))
        return float(encoded)

    def _familiar(self, c: int, value: Any) -> float:
        """A gap, a known category or a plain number, encoded; NaN for a cell that needs a closer look."""
        if value is None or type(value) is float and value != value:
            return MISSING
        if c in self.codes:
            return float(self.codes[c].get(value, np.nan)) if type(value) in (str, int, bool) else np.nan
        plain = type(value) in (float, int) and abs(value) < np.inf and self.kinds[c] == "number"
        return float(value) if plain else np.nan

    def _encode_column(self, c: int, values: pd.Series) -> np.ndarray:
        if c in self.codes:
            found, categories = _factorize(values)
            return np.array([*_match(categories, self.codes[c], values.name), MISSING])[found]
        floats, gaps = np.full(len(values), MISSING), values.isna().to_numpy()
        if not gaps.all():
            floats[~gaps] = _measurements(values[~gaps] if gaps.any() else values, self.kinds[c])
        return floats


def _column(table: Cells, c: int) -> pd.Series:
    return pd.Series(table[:, c], name=int(c)) if isinstance(table, np.ndarray) else table.iloc[:, c]


def _plain_columns(table: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The table with its columns of NumPy numbers encoded in one step, and their kinds: None for the rest."""
    kinds = np.full(table.shape[1], None)
    if isinstance(table, np.ndarray):
        encoded, kinds[:] = np.array(table, dtype=float, order="F"), _KIND_OF_DTYPE[table.dtype.kind]
    else:
        plain = np.array([isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in table.dtypes])
        encoded, kinds[plain] = np.zeros(table.shape, order="F"), "number"
        encoded[:, plain] = (table if plain.all() else table.iloc[:, plain]).to_numpy(dtype=float)
    if not np.isfinite(encoded).all():
        if (infinite := np.isinf(encoded).any(axis=0)).any():
            raise _infinite(_column(table, infinite.argmax()).name)
        encoded[np.isnan(encoded)] = MISSING
    return encoded, kinds


def _measurements(values: pd.Series, kind: str) -> np.ndarray:
    """A column without gaps as floats, if it is of the `kind` expected."""
    if values.dtype.kind == "O":
        values = values.astype(object)
    allowed = (kind, "boolean") if kind == "number" else (kind,)
    if kind_of(values) not in allowed:
        odd = next((v for v in values if kind_of(pd.Series([v])) not in allowed), values.iloc[0])
        raise ValueError(f"Column {values.name!r} held {kind}s at fit, but now holds {odd!r}.")
    if kind == "time":  # in microseconds, since nanoseconds end in the year 2262
        times = values if values.dtype.kind == "M" else pd.Series([*map(_instant, values)])
        return times.to_numpy(dtype="datetime64[us]").astype(np.int64) / 1e6
    if kind == "duration":
        return np.asarray(pd.TimedeltaIndex(values)) / np.timedelta64(1, "s")
    floats = values.to_numpy(dtype=float)
    if np.isinf(floats).any():
        raise _infinite(values.name)
    return np.where(np.isnan(floats), MISSING, floats)  # Arrow keeps NaN apart from its gaps


def _instant(value: Any) -> pd.Timestamp:
    return pd.Timestamp(pd.Timestamp(value).as_unit("us").asm8)  # in UTC, so that zones can be mixed


def _infinite(name: Any) -> ValueError:
    return ValueError(f"Column {name!r} holds infinity. Give infinite cells a number or leave them empty.")


def _factorize(values: pd.Series) -> tuple[np.ndarray, list]:
    """Each cell's place among the distinct values, -1 for a gap, and those values."""
    if values.dtype == object and types.infer_dtype(values).startswith("mixed"):
        values = values.map(as_text, na_action="ignore")  # so that 1 and "1" are one category
    found, distinct = pd.factorize(values)
    categories = distinct.tolist()
    if any(types.is_float(value) and abs(value) == np.inf for value in categories):
        raise _infinite(values.name)
    return found, categories


def _match(values: list, codes: dict[Any, int], name: Any) -> list[int]:
    """The code of each value. A file without the "ICU" of "1", "2", "ICU" is read as numbers, which match."""
    matched = [codes.get(value, UNSEEN) for value in values]
    was_text = isinstance(next(iter(codes), None), str)
    if UNSEEN not in matched or isinstance(values[0], str) == was_text:
        return matched
    spellings: dict[Any, list] = {}
    for category in codes:
        spellings.setdefault(_meaning(category), []).append(category)
    for i, value in enumerate(values):
        same = spellings.get(_meaning(value), [])
        if len(same) > 1:
            raise ValueError(
                f"Column {name!r} holds {value!r}, which could be any of {same}. Give it as text."
            )
        matched[i] = codes[same[0]] if same else UNSEEN
    return matched


def _meaning(value: Any) -> Decimal | str:
    """What a value and the text that it was read from have in common."""
    text = str(value).lower().removesuffix(" 00:00:00")
    try:
        number = Decimal({"false": "0", "true": "1"}.get(text, text))
    except InvalidOperation:
        return text
    return number if number.is_finite() else text


def _listed(names: list, categorical: Any) -> np.ndarray:
    """Which columns the caller declared categorical."""
    m = len(names)
    if isinstance(categorical, str) and categorical in ("auto", "all"):
        return np.full(m, categorical == "all")
    if isinstance(categorical, str) or not isinstance(categorical, Iterable):
        raise ValueError(f'categorical must be "auto", "all" or a list of columns, got {categorical!r}.')
    entries = list(categorical)
    if any(map(types.is_bool, entries)):
        if len(entries) != m or not all(map(types.is_bool, entries)):
            raise ValueError(f"A mask given as categorical needs one boolean for each of the {m} columns.")
        return np.array(entries)
    listed = np.zeros(m, dtype=bool)
    for entry in entries:
        if entry in names:
            listed |= [name == entry for name in names]
        elif types.is_integer(entry) and 0 <= entry < m:
            listed[entry] = True
        else:
            raise ValueError(f"categorical lists {entry!r}, which is not a column's name or position.")
    return listed
