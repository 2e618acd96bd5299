"""Neighbourhoods under one sorted attribute as runs of ranks, and under all attributes as boxes of ranks."""

import numpy as np

from .._jit import compiled
from .._threads import map_columns
from .boxes import LEAF, Box, RankTree

EDGES = 17  # in a row of `count_edges`: a fixed number lets it take several values at once
FEW = 8  # so few rows are counted sooner than the tree could fill its tables


@compiled
def runs(ordered: np.ndarray, values: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the sorted `values[c]`, the run `ordered[c, start:stop]` at most `radii[c]` away."""
    start, stop = np.empty(values.shape, dtype=np.int32), np.empty(values.shape, dtype=np.int32)
    n = ordered.shape[1]
    for c in range(len(values)):
        a = b = 0
        for i in range(values.shape[1]):
            while a < n and ordered[c, a] < values[c, i] - radii[c]:
                a += 1
            while b < n and ordered[c, b] <= values[c, i] + radii[c]:
                b += 1
            start[c, i], stop[c, i] = a, b
    return start, stop


def _sorted(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns sorted, and where each value was in the flattened table."""
    places = columns.argsort(axis=1)
    places += np.arange(len(columns))[:, None] * columns.shape[1]
    return columns.ravel()[places], places


@compiled
def count_edges(edges: np.ndarray, values: np.ndarray, counts: np.ndarray) -> None:
    """Write how many of `edges[c]` are at most `values[c, i]` to `counts[c, i]`."""
    for c in range(len(edges)):
        for i in range(values.shape[1]):
            count = 0
            for e in range(EDGES):
                count += edges[c, e] <= values[c, i]
            counts[c, i] = count


@compiled
def count_pairs(levels: np.ndarray, pairs: np.ndarray, counts: np.ndarray) -> None:
    """Add to `counts[p, a, b]` the rows with levels a and b in the two columns `pairs[p]`."""
    for p in range(len(pairs)):
        first, second = levels[pairs[p, 0]], levels[pairs[p, 1]]
        for i in range(len(first)):
            counts[p, np.uint8(first[i]), np.uint8(second[i])] += 1


class SortedTable:
    """A table with every column sorted. `own` holds the box of each of its rows."""

    def __init__(self, X: np.ndarray, radii: np.ndarray) -> None:
        n, m = X.shape
        self.radii, self.ordered = radii, np.empty((m, n))
        ranks, start, stop = (np.empty((m, n), dtype=np.int32) for _ in range(3))

        def sort_columns(c: slice) -> None:
            self.ordered[c], places = _sorted(X.T[c])
            ranks[c].ravel()[places] = np.arange(n, dtype=np.int32)
            self._write_runs(c, self.ordered[c], places, start, stop)

        map_columns(sort_columns, X.T)
        self.own = Box(start, stop)
        self._tree = RankTree(ranks, self.own)
        self._ranks = ranks.take(self._tree.order, axis=1)  # similar rows together

    def boxes(self, X: np.ndarray | None) -> Box:
        """The box around each row of `X`, by default of the table itself."""
        if X is None:
            return self.own
        start, stop = np.empty((2, *X.T.shape), dtype=np.int32)
        if len(X) <= FEW:
            _bisect(self.ordered, np.ascontiguousarray(X), self.radii, start, stop)
            return Box(start, stop)

        map_columns(lambda c: self._write_runs(c, *_sorted(X.T[c]), start, stop), X.T)
        return Box(start, stop)

    def _write_runs(
        self, c: slice, values: np.ndarray, places: np.ndarray, start: np.ndarray, stop: np.ndarray
    ) -> None:
        start[c].ravel()[places], stop[c].ravel()[places] = runs(self.ordered[c], values, self.radii[c])

    def count(self, boxes: Box) -> np.ndarray:
        """The number of rows in each box."""
        if boxes is self.own:
            return self._tree.count(boxes, self._tree.order)
        if boxes.start.shape[1] > FEW:
            return self._tree.count(boxes)
        counts = np.zeros(boxes.start.shape[1], dtype=np.int64)
        _scan(self._ranks, *boxes, np.empty(LEAF, dtype=np.int32), counts)
        return counts


@compiled
def _bisect(
    ordered: np.ndarray, X: np.ndarray, radii: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> None:
    """Fill in the same runs as `runs` would find, without a pass over each column."""
    m, n = ordered.shape
    for i in range(len(X)):
        for c in range(m):
            a, b, step = 0, 0, 1 << 30
            while step:
                if a + step <= n and ordered[c, a + step - 1] < X[i, c] - radii[c]:
                    a += step
                if b + step <= n and ordered[c, b + step - 1] <= X[i, c] + radii[c]:
                    b += step
                step >>= 1
            start[c, i], stop[c, i] = a, b


@compiled
def _scan(
    ranks: np.ndarray, start: np.ndarray, stop: np.ndarray, inside: np.ndarray, counts: np.ndarray
) -> None:
    """Count the rows in each box, a leaf at a time. `inside` is room for a flag for each of a leaf's rows."""
    m, n = ranks.shape
    for i in range(len(counts)):
        for first in range(0, n, LEAF):
            for k in range(LEAF):
                inside[k] = 1
            left = 0
            for c in range(m):
                leaf, low, high, left = ranks[c, first : first + LEAF], start[c, i], stop[c, i], 0
                for k in range(len(leaf)):
                    inside[k] &= (low <= leaf[k]) & (leaf[k] < high)
                    left += inside[k]
                if not left:
                    break
            counts[i] += left
