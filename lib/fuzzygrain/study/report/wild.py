"""Single cells that lie far from everything else in their column, such as a slipped decimal point."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

GAP = 2.0  # an empty stretch this many times the range of the values before it
MOST = 0.05  # of a column's values can be wild at each end; more would be a group


@dataclass
class Fences:
    """Per numeric column, the range of the ordinary values and the limits beyond which a value is wild.

    A rule on gaps, unlike one on standard deviations, leaves a long but unbroken tail alone.
    """

    limits: pd.DataFrame

    @classmethod
    def fit(cls, X: pd.DataFrame) -> "Fences":
        numbers = X.select_dtypes("number")
        rows = []
        for column in numbers.to_numpy(dtype=float).T:
            values = np.sort(column[~np.isnan(column)])
            (high, above), (low, below) = _upper_end(values), _upper_end(-values[::-1])
            rows.append((-below, -low, high, above))
        return cls(pd.DataFrame(rows, numbers.columns, ["below", "low", "high", "above"], dtype=float))

    def wild(self, X: pd.DataFrame) -> pd.DataFrame:
        """True for each wild cell of the numeric columns."""
        values = X[self.limits.index].to_numpy(dtype=float)
        beyond = (values < self.limits["below"].to_numpy()) | (values > self.limits["above"].to_numpy())
        return pd.DataFrame(beyond, X.index, self.limits.index)

    def tame(self, X: pd.DataFrame) -> pd.DataFrame:
        """Wild cells pulled in to the limits. They still stand apart, but no longer flatten a scaled column."""
        wild, X = self.wild(X), X.copy()
        for name in wild.columns[wild.any()]:
            X[name] = X[name].clip(*self.limits.loc[name, ["below", "above"]])
        return X


def _upper_end(values: np.ndarray) -> tuple[float, float]:
    """The largest ordinary value of a sorted column, and the limit above it."""
    if len(values) < 5:
        return np.inf, np.inf
    tail = max(1, int(MOST * len(values)))
    ends = values[-tail - 1 :]
    spread = ends - values[tail]
    # Among a few repeated values, such as 0 and 1, every step is a gap: go by their size instead.
    few = np.searchsorted(np.unique(values[tail:]), ends) < 3
    spread = np.where(few, 10 * np.maximum(spread, np.abs(ends)), spread)
    limits = np.where(spread > 0, ends + GAP * spread, np.inf)
    last = np.argmax(np.append(ends[1:] > limits[:-1], True))
    return ends[last], limits[last]
