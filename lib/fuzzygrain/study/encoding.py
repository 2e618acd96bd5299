"""Turning a table with text and gaps into numbers between 0 and 1."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

MISSING = "(missing)"


class Encoder(TransformerMixin, BaseEstimator):
    """Min-max scale the numeric columns and one-hot encode the rest, learning from the fitted rows alone.

    A gap in a numeric column becomes the median; a gap in a text column is a category. Each text column
    keeps its `max_categories` commonest values, and any other value is all zeros.
    """

    def __init__(self, *, max_categories: int = 100):
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        X = as_table(X)
        validate_data(self, X, skip_check_array=True)
        self.is_text_ = text_columns(X)
        numbers = _numbers(X, self.is_text_)
        self.fill_ = np.zeros(numbers.shape[1])
        known = ~np.isnan(numbers).all(axis=0)
        self.fill_[known] = np.nanmedian(numbers[:, known], axis=0)
        numbers = np.where(np.isnan(numbers), self.fill_, numbers)
        self.low_, span = numbers.min(axis=0), np.ptp(numbers, axis=0)
        self.span_ = np.where(span > 0, span, 1.0)
        self.categories_ = []
        for column in _texts(X, self.is_text_):
            counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            self.categories_.append(counts.index[: self.max_categories].sort_values())
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_table(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        numbers = _numbers(X, self.is_text_)
        blocks = [(np.where(np.isnan(numbers), self.fill_, numbers) - self.low_) / self.span_]
        for column, categories in zip(_texts(X, self.is_text_), self.categories_, strict=True):
            blocks.append(categories.get_indexer(column)[:, None] == np.arange(len(categories)))
        return np.ascontiguousarray(np.hstack(blocks))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The numeric columns' names, then "column = value" for each category."""
        if input_features is None:
            input_features = getattr(self, "feature_names_in_", [f"x{j}" for j in range(len(self.is_text_))])
        names = np.asarray(input_features, dtype=object)
        columns = zip(names[self.is_text_], self.categories_, strict=True)
        values = [f"{name} = {value}" for name, categories in columns for value in categories]
        return np.array([*names[~self.is_text_], *values], dtype=object)


def as_table(X: Any) -> pd.DataFrame | np.ndarray:
    """A numeric matrix as it is, and anything else as a DataFrame whose columns have their natural types."""
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf":
        return X
    return pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X).infer_objects()


def text_columns(X: pd.DataFrame | np.ndarray) -> np.ndarray:
    """Which columns hold categories. Numbers, booleans, dates and durations do not."""
    if isinstance(X, np.ndarray):
        return np.zeros(X.shape[1], dtype=bool)
    return np.array([not (types.is_numeric_dtype(t) or t.kind in "mM") for t in X.dtypes], dtype=bool)


def _numbers(X: Any, is_text: np.ndarray) -> np.ndarray:
    if isinstance(X, np.ndarray):
        numbers = X[:, ~is_text].astype(float)
    else:
        numbers = np.empty((len(X), np.sum(~is_text)))
        for j, (_, column) in enumerate(X.iloc[:, ~is_text].items()):
            if column.dtype.kind == "M":
                column = column - pd.Timestamp(0, tz=column.dt.tz)
            if column.dtype.kind == "m":
                column = column.dt.total_seconds()
            numbers[:, j] = column.astype("Float64").to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(numbers).any(axis=0)
    if infinite.any():
        names = np.asarray(getattr(X, "columns", range(X.shape[1])))[~is_text]
        raise ValueError(f"Column {names[infinite].tolist()[0]!r} holds an infinite value.")
    return numbers


def _texts(X: Any, is_text: np.ndarray) -> list[pd.Series]:
    if not is_text.any():
        return []
    return [column.astype("string").fillna(MISSING) for _, column in pd.DataFrame(X).iloc[:, is_text].items()]
