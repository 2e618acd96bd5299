"""What a membership is, and the pieces that the families share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from .. import metrics, qp
from ..density.neighbours import as_rows


class Membership(BaseEstimator):
    """A rule that gives each training row a weight s >= 0: the cost of its margin error is C times s.

    A subclass stores its parameters in `__init__`, as any scikit-learn estimator does, so they can be tuned
    as `membership__name`, and implements `weights`. It sets `needs_kernel` to be given the SVM's kernel;
    otherwise a search computes it once per fold and not once per gamma. X has the columns as the kernel
    sees them, min-max scaled if the SVM scales them, unless `needs_kernel` or `needs_units` is set.
    """

    needs_kernel = needs_units = False

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        """One weight per row. y holds two labels and `minority` is the rarer (the later one on a tie)."""
        raise NotImplementedError(f"{type(self).__name__} must implement weights(X, y, minority, kernel).")

    def __call__(self, X: ArrayLike, y: ArrayLike, kernel: qp.Kernel | None = None) -> np.ndarray:
        X, y = as_rows(X), np.asarray(y)
        if y.shape != (len(X),):
            raise ValueError(f"y must hold one label for each of the {len(X)} rows; got shape {y.shape}.")
        if (count := len(np.unique(y))) != 2:
            raise ValueError(f"A membership is defined for two classes; y has {count}.")
        if self.needs_kernel and kernel is None:
            raise ValueError(f"{type(self).__name__} works in kernel space: pass kernel=qp.Kernel(...).")
        kernel = kernel if self.needs_kernel else None
        return np.asarray(self.weights(X, y, metrics.minority(y), kernel), dtype=float)


class Uniform(Membership):
    """Every row gets 1: the plain SVM."""

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        return np.ones(len(y))


class FromFunction(Membership):
    """A plain function `(X, y) -> weights` as a membership."""

    needs_units = True

    def __init__(self, function: Callable[[np.ndarray, np.ndarray], ArrayLike]) -> None:
        self.function = function

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        return np.asarray(self.function(X, y), dtype=float)


def classes(y: np.ndarray, minority: Any) -> Iterator[tuple[np.ndarray, bool]]:
    """Each class's row mask, and whether it is a majority. Equal classes both are, so names never matter."""
    is_minority = np.asarray(y == minority)
    for rows in (is_minority, ~is_minority):
        yield rows, 2 * int(np.count_nonzero(rows)) >= len(y)


def imbalance(rows: np.ndarray) -> float:
    """r = minority count / majority count for the rows of the majority, and 1 for the minority."""
    count = int(np.count_nonzero(rows))
    return min(1.0, (len(rows) - count) / count)


def shares_of_class(s: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """s over the total of its class. A class with no valid total is left for fit to report."""
    totals = np.bincount(codes, s)
    return s / np.where((totals > 0) & (totals < np.inf), totals, 1)[codes]


def equal_totals(s: np.ndarray, y: np.ndarray, minority: Any) -> np.ndarray:
    """s scaled within each class to a total of N/2."""
    return shares_of_class(s, np.asarray(y == minority, dtype=np.intp)) * (len(y) / 2)


def has_no_shape(points: np.ndarray) -> bool:
    """Whether a class is too small or too alike for any of its rows to be more typical than another."""
    return len(points) <= 2 or bool((points == points[0]).all())


def or_equal(s: np.ndarray) -> np.ndarray:
    """s, or ones where a formula has rejected a whole class."""
    return s if s.max() > 0 else np.ones(len(s))


def widest_range(X: np.ndarray) -> float:
    """The unit of length for formulas made for min-max scaled data, on which it is 1."""
    return float(np.ptp(X, axis=0).max()) or 1.0


def distances_to(centre: np.ndarray, points: np.ndarray) -> np.ndarray:
    offsets = points - centre
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
