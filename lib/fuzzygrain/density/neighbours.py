"""k-distances and k-neighbourhoods, exact under ties and duplicates.

Equal rows share one *location*. The k-distance of a row is the distance to the k-th nearest location other
than its own, and its k-neighbourhood is every other row within that distance.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..spatial.neighbours import Locations, NearestLocations


def k_distances(X: ArrayLike, k: int, among: ArrayLike | None = None) -> np.ndarray:
    """The distance from each row of X to its k-th nearest distinct location.

    The locations are those of X, leaving out the row's own, or all those of `among`. If there are fewer than
    k, the farthest counts.
    """
    at, others = locations(X), None if among is None else locations(among)
    if others is not None and others.points.shape[1] != at.points.shape[1]:
        raise ValueError(f"X has {at.points.shape[1]} columns but `among` has {others.points.shape[1]}.")
    near = NearestLocations(at, check_k(k), others, keep=False)
    return (near.radius * near.unit)[at.of_row]


def neighbourhood_mean(X: ArrayLike, values: ArrayLike, k: int) -> np.ndarray:
    """For each row, the mean of `values` over the other rows in its k-neighbourhood."""
    at, values = locations(X), np.asarray(values, dtype=np.float64)
    near = NearestLocations(at, check_k(k))
    here = np.bincount(at.of_row, weights=values)  # the total at each location
    total = (near.sum(here) + here)[at.of_row] - values
    size = (near.sum(at.counts) + at.counts)[at.of_row] - 1
    return total / np.maximum(size, 1)


def locations(X: ArrayLike | Locations) -> Locations:
    """The distinct rows of X, unless they have been found already."""
    return X if isinstance(X, Locations) else Locations(as_rows(X))


def as_rows(X: ArrayLike) -> np.ndarray:
    """X as a finite float matrix. A flat list is one column."""
    rows = np.asarray(X, dtype=np.float64)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"X must be a table with at least one row and one column; got shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise ValueError("X contains NaN or infinity, so its distances are undefined.")
    return rows


def check_k(k: int) -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise ValueError(f"k must be a whole number of at least 1; got {k!r}.")
    return int(k)
