"""How far each row is from the nearest row of each class, for many sets of attributes at once."""

from collections.abc import Sequence

import numpy as np

from .._jit import compiled
from .._threads import map_blocks
from .bits import lowest_bit
from .vectors import LANES, bits, first_lanes, load, padded, spread, squared_gaps, store, where


class ClassDistances:
    """The rows sorted by class, so that each class is one slice."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        codes, (n, self.width) = np.unique(y, return_inverse=True)[1], X.shape
        self.sorting = np.argsort(codes, kind="stable")
        self.starts = np.r_[0, np.bincount(codes).cumsum()]
        self._rows = np.zeros((n + LANES, padded(self.width)))
        self._rows[:n, : self.width] = X[self.sorting]
        self._columns = np.ascontiguousarray(self._rows[:, : self.width].T)
        self.everything = np.ones((n, len(self.starts) - 1), dtype=bool)

    def meets(self, reach: float) -> np.ndarray:
        """[row, class], in the order of X: whether the class has a row within a squared distance."""
        met, last = np.empty_like(self.everything), self.width - 1
        met[self.sorting] = self.nearest(range(last), reach, reach, self.everything)[:, :, last] <= reach
        return met

    def nearest(self, chosen: Sequence[int], low: float, high: float, met: np.ndarray) -> np.ndarray:
        """[row, class, a]: squared distance to the class's nearest row, on `chosen` plus the attribute a.

        It is exact between `low` and `high`, and on the right side of them otherwise. Pairs of a row and
        a class that are False in `met` are known to be farther than `high`. The last axis is padded, and
        is 0 there and at `chosen`.
        """
        base, unseen = self._columns.take(chosen, axis=0)[None], np.zeros(self._rows.shape[1])
        unseen[: self.width] = np.inf
        unseen.put(chosen, 0)
        out = np.empty((*met.shape, len(unseen)))
        given = (base, self._rows, self.starts, met, unseen, low, high)
        map_blocks(lambda start, stop: _nearest(*given, start, stop, out), len(out), 1024)
        return out


@compiled(fastmath={"contract"})
def _nearest(
    base: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    wanted: np.ndarray,
    unseen: np.ndarray,
    low: float,
    high: float,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    so_far, zero = np.empty(LANES), np.int64(0)
    for i in range(start, stop):
        for c in range(len(starts) - 1):
            own = starts[c] <= i < starts[c + 1]
            for a in range(0, len(unseen), LANES):
                store(spread(0.0) if own else load(unseen, a), out, i, c, a)
            first, unsettled = starts[c], np.int64(wanted[i, c] and not own)
            while unsettled and first < starts[c + 1]:
                gaps = squared_gaps(base, zero, i, base, zero, first, base.shape[1])
                store(gaps, so_far, 0)
                # One more attribute can only move a row farther away.
                near = bits(first_lanes(starts[c + 1] - first)) & ~bits(gaps > high)
                while near and unsettled:
                    j, near, unsettled = lowest_bit(near), near & near - 1, zero
                    for a in range(0, len(unseen), LANES):
                        gap = load(rows, first + j, a) - load(rows, i, a)
                        best = min(so_far[j] + gap * gap, load(out, i, c, a))
                        store(best, out, i, c, a)
                        unsettled |= bits(best > low)
                first += LANES


@compiled
def accuracies(nearest: np.ndarray, starts: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """[radius, class, a]: the size of the lower approximation over that of the upper."""
    _, classes, width = nearest.shape
    found, upper = np.empty((len(reaches), classes, width)), np.empty((classes, LANES))
    for r, reach in enumerate(reaches):
        for a in range(0, width, LANES):
            for c in range(classes):
                store(len(nearest), upper, c, 0)
            for own in range(classes):
                lower = spread(0.0)
                for i in range(starts[own], starts[own + 1]):
                    missed = spread(0.0)
                    for c in range(classes):
                        misses = where(load(nearest, i, c, a) > reach, 1.0, 0.0)
                        store(load(upper, c, 0) - misses, upper, c, 0)
                        missed += misses
                    lower += where(missed < classes - 1, 0.0, 1.0)
                store(lower, found, r, own, a)
            for c in range(classes):
                store(load(found, r, c, a) / load(upper, c, 0), found, r, c, a)
    return found
