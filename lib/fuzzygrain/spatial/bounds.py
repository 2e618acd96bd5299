"""Bounds on squared distances from |a|² + |b|² − 2ab, less its worst rounding error.

The queries are the first `n_queries` of the points, and their neighbours are sought from point `first` on.
A squared distance is at least `lower`, and at most `(lower + margin[query]) * (1 + error)`.
"""

import numpy as np

SINGLE, DOUBLE = (float(np.finfo(kind).eps) for kind in (np.float32, np.float64))
UNDERFLOW = 1e-30


class SingleBounds:
    """One product in single precision, around a middle point so that little cancels."""

    def __init__(self, points: np.ndarray, n_queries: int, first: int) -> None:
        n, width = points.shape
        sample = np.sort(points[:: 1 + n // 15], axis=0)  # its median shrugs off far rows
        right = np.empty((n, width + 2), dtype=np.float32)
        np.subtract(points, sample[len(sample) // 2], out=right[:, :-2], casting="same_kind")
        norms = np.einsum("ij,ij->i", right[:, :-2], right[:, :-2]).astype(np.float64)
        error = 2 * (width + 6) * SINGLE
        right[:, -2], right[:, -1] = 1, norms * (1 - error) - UNDERFLOW
        self.margin, self.error = 6 * error * norms + 10 * UNDERFLOW, 8 * error
        self._left, self._right = -2 * right[:n_queries], right[first:]
        self._left[:, -2], self._left[:, -1] = right[:n_queries, -1], 1

    def lower(self, rows: slice, columns: slice | np.ndarray) -> np.ndarray:
        return self._left[rows] @ self._right[columns].T


class DoubleBounds:
    """All pairs of a few, wide rows. Single precision would need copies, and leave many pairs to measure."""

    def __init__(self, points: np.ndarray, norms: np.ndarray, n_queries: int, first: int) -> None:
        error = 2 * (points.shape[1] + 6) * DOUBLE
        self.margin, self.error = 6 * error * norms + 10 * UNDERFLOW, 8 * error + 4 * SINGLE
        halves = (norms * (1 - error) - UNDERFLOW) / 2
        lower = points[:n_queries] @ points[first:].T
        lower -= halves[:n_queries, None]
        lower -= halves[first:]
        self._lower = np.multiply(lower, -2 * (1 - SINGLE), out=lower).astype(np.float32)

    def lower(self, rows: slice, columns: slice | np.ndarray) -> np.ndarray:
        return self._lower[rows, columns]


Bounds = SingleBounds | DoubleBounds
