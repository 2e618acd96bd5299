"""Sequence-based mixed attribute outlier detection (Yuan, Zhang and Feng, 2018)."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..density.counts import Neighbourhoods
from ._columns import Cells, each_known
from ._detector import Detector

WEIGHTS = ("linear", "sqrt", "log")


class SMAOD(Detector):
    """Outlier detector for tables that mix numbers, text, dates and gaps.

    With n rows, m columns and n_c(x) the training rows within column c's radius of x::

        W(x)    = mean over c of (1 - |n_c(x)| / n)
        NSOF(x) = W(x) * (m - 1 - (|n_last(x)| - |n_all(x)|) / n)

    `n_all` holds the rows that are neighbours under every column, and `last` is the column whose
    distinct neighbourhoods vary least in size (averaged over ties). With fewer than three
    columns that tell rows apart, the second factor vanishes for the strangest rows, so NSOF = W.
    A missing value is a value of its own. Radii and counts are frozen at fit.

    Parameters
    ----------
    radius_divisor : float
        The paper's λ. A numeric column's radius is its standard deviation divided by this.
    contamination : float in (0, 0.5]
        The share of training rows to call outliers. Rows tied with the cut-off all count as normal,
        so equal rows get equal labels and fewer rows may be flagged.
    categorical : "auto", "all", or a list of names, positions or booleans
        Text, category and bool columns are always categorical; a list adds to them.
    weight : "linear", "sqrt" or "log"
        What W averages. "sqrt" is ``1 - sqrt(|n_c(x)| / n)``, from the authors' code. "log" is ours:
        ``1 - log(|n_c(x)| + 1) / log(n + 1)``, which tells very rare values from merely uncommon ones.

    Attributes
    ----------
    outlier_factor_ : ndarray of shape (n,)
        NSOF of the training rows. Higher is stranger.
    offset_ : float
        Rows whose `score_samples` is below this are outliers.
    is_categorical_ : ndarray of shape (m,)
        Which columns were read as categories.
    radii_ : ndarray of shape (m,)
        Each column's radius in its own units (seconds for times).
    variances_ : ndarray of shape (m,)
        The variance of the sizes of each column's distinct neighbourhoods.
    n_samples_fit_ : int
        The number of training rows.
    """

    def __init__(
        self,
        *,
        radius_divisor: float = 1.0,
        contamination: float = 0.1,
        categorical: Any = "auto",
        weight: str = "linear",
    ) -> None:
        self.radius_divisor = radius_divisor
        self.contamination = contamination
        self.categorical = categorical
        self.weight = weight

    def explain(self, X: Any) -> pd.DataFrame:
        """What each column adds to each row's score.

        `result["share"]` and `result["neighbours"]` are frames labelled like `X`. A row's shares sum to
        1, or are all 0 if its score is. `neighbours` counts the training rows that have the same category,
        or a value within the column's radius.
        """
        encoded = self._encode(X)
        sizes = self._neighbourhoods.sizes(encoded)
        rarity = self._rarity(sizes)
        total = rarity.sum(axis=1, keepdims=True)
        parts = {"share": rarity / np.where(total > 0, total, 1), "neighbours": sizes.astype(np.int64)}
        index = X.index if isinstance(X, pd.DataFrame) else None
        names = self._schema.names
        return pd.concat({k: pd.DataFrame(v, index=index, columns=names) for k, v in parts.items()}, axis=1)

    def _fit(self, encoded: np.ndarray, table: Cells) -> np.ndarray:
        n, m = encoded.shape
        dtypes = [table.dtype] * m if isinstance(table, np.ndarray) else list(table.dtypes)
        single = np.array([getattr(dtype, "numpy_dtype", dtype) == np.float32 for dtype in dtypes])
        precision = np.where(single, np.finfo(np.float32).eps, np.finfo(float).eps)
        self.radii_, reach = np.zeros((2, m))

        def measure(c: np.ndarray, known: np.ndarray) -> None:
            self.radii_[c], reach[c] = _radii(known, self.radius_divisor, precision[c])

        each_known(measure, encoded.T, ~self.is_categorical_)
        self._neighbourhoods = Neighbourhoods(encoded, reach)
        self.variances_ = self._neighbourhoods.variances
        self._varying = np.sum(self._neighbourhoods.sizes().min(axis=0) < n)
        self._last = np.isclose(self.variances_, self.variances_.min(), rtol=1e-10, atol=0)
        return self._factor(None)

    def _rarity(self, sizes: np.ndarray) -> np.ndarray:
        if self.weight == "log":
            return 1 - np.log1p(sizes, dtype=float) / np.log1p(float(self.n_samples_fit_))
        share = sizes / self.n_samples_fit_
        return 1 - (np.sqrt(share) if self.weight == "sqrt" else share)

    def _factor(self, encoded: np.ndarray | None) -> np.ndarray:
        sizes = self._neighbourhoods.sizes(encoded)
        n, m = self.n_samples_fit_, sizes.shape[1]
        # Whole numbers, or sorted terms, so that rounding does not depend on the order of the columns.
        if self.weight == "linear":
            weight = self._rarity(sizes.sum(axis=1, dtype=np.int64) / m)
        else:
            weight = self._rarity(np.sort(np.ascontiguousarray(sizes), axis=1)).mean(axis=1)
        if self._varying < 3:
            return weight
        growth = sizes[:, self._last].mean(axis=1) - self._neighbourhoods.joint_sizes(encoded)
        return weight * (m - 1 - growth / n)

    def _check_parameters(self) -> None:
        if not (isinstance(self.radius_divisor, Real) and 0 < float(self.radius_divisor) < np.inf):
            raise ValueError(f"radius_divisor must be a positive number, got {self.radius_divisor!r}.")
        if self.weight not in WEIGHTS:
            raise ValueError(f"weight must be one of {WEIGHTS}, got {self.weight!r}.")


def _radii(columns: np.ndarray, divisor: float, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """std / λ, and the same with room for rounding: values one radius apart are always neighbours."""
    low = columns.min(axis=1)
    size = np.maximum(columns.max(axis=1), -low)
    unit = np.ldexp(0.5, np.frexp(size)[1])  # a power of two: divides exactly, and no square overflows
    radius = np.std(columns / unit[:, None] - (low / unit)[:, None], axis=1) * unit / divisor
    rounding = 4 * precision * size * (1 + 1 / divisor)
    return radius, radius + np.minimum(rounding + 1e-12 * radius, 1e-4 * radius)
