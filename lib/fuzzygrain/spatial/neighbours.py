"""The search for the k nearest locations, exact under ties and duplicates.

The search takes a block of locations at a time. Boxes rule out distant blocks, a matrix product gives
lower `bounds` on the remaining distances, and the few pairs that pass are measured exactly.
So the results depend neither on the order of the rows nor on the BLAS or the number of threads.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._threads import map_products
from . import nearest
from .bounds import Bounds, DoubleBounds, SingleBounds

LIST_BUDGET = 24_000_000  # neighbour pairs kept (12 bytes each); any more are searched for again when needed
BLOCK_BUDGET = 8_000_000  # distances that one thread holds at a time
BOXES_FROM = 2000  # fewer locations are not worth cutting into boxes
FEW = 300  # so few are one block
T = TypeVar("T")


class Locations:
    """The distinct rows of X: `points[of_row]` is X again, and `counts` says how often each occurs."""

    def __init__(self, X: np.ndarray) -> None:
        rows = np.add(X, 0.0, order="C")  # turns -0.0 into 0.0, so equal rows have equal bytes
        order = np.argsort(rows.view(f"V{8 * rows.shape[1]}").ravel())
        rows = rows.take(order, axis=0)
        is_new = np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)])
        points = rows if is_new.all() else rows[is_new]
        n, width = points.shape
        # Narrow tables gain from small boxes, and long, wide ones from tall blocks in the product.
        self.block = max(
            1, min(96 if n > BOXES_FROM and width < 12 else 128 if n < 10_000 else 256, BLOCK_BUDGET // n)
        )
        place = np.arange(n)
        if n > BOXES_FROM:
            nearby = np.concatenate(_boxes(points, np.arange(n), self.block))
            points, place[nearby] = points[nearby], np.arange(n)
        self.points = points
        self.of_row = np.empty(len(rows), dtype=np.intp)
        self.of_row[order] = place[np.cumsum(is_new) - 1]
        self.counts = np.bincount(self.of_row).astype(np.float64)

    def __len__(self) -> int:
        return len(self.points)


def _boxes(points: np.ndarray, rows: np.ndarray, block: int) -> list[np.ndarray]:
    """The leaves of a k-d tree. All but the last hold exactly `block` rows."""
    if len(rows) <= block:
        return [rows]
    sample = points[rows[:: 1 + len(rows) // 32]]
    column = np.argmax(sample.max(axis=0) / 2 - sample.min(axis=0) / 2)
    half = (-(-len(rows) // block) // 2) * block
    rows = rows[np.argsort(points[rows, column], kind="stable")]
    return _boxes(points, rows[:half], block) + _boxes(points, rows[half:], block)


class NearestLocations:
    """The k-neighbourhood of every location, among its fellows or `among` other locations.

    k is capped at the number of locations there are to choose from. `radius` holds the k-distances in units
    of `unit`, a power of two that keeps squares in range. `keep=False` saves memory if no sums follow.
    """

    def __init__(self, at: Locations, k: int, among: Locations | None = None, keep: bool = True) -> None:
        self.at, self._among = at, among or at
        self._rank = min(k + (among is None), len(self._among))  # a location is its own nearest
        self._prepare()
        self.radius = np.empty(len(at))
        self._allowance = LIST_BUDGET / len(at) if keep else 0
        effort = len(at) * len(self._among) * (at.points.shape[1] + 30)
        self._lists = self._each_block(self._search_and_keep, worth_threads=effort > 5e7)

    def sum(self, values: np.ndarray, floor: np.ndarray | None = None) -> np.ndarray:
        """For each location, the sum of `values` over its neighbouring locations.

        With a `floor`, the value of neighbour j is first multiplied by max(floor[j], distance to j).
        """
        out = np.empty(len(self.at))
        floors = np.empty(0) if floor is None else floor

        def add(start: int, stop: int) -> None:
            lists = self._lists[start // self._step] or self._search(start, stop)
            nearest.add_up(start, lists, values, floors, out)

        self._each_block(add, worth_threads=len(out) > 8000 or not all(self._lists))
        return out

    def _prepare(self) -> None:
        """Scale the points, and plan the blocks."""
        own, n_queries = self._among is self.at, len(self.at)
        points = self.at.points if own else np.vstack([self.at.points, self._among.points])
        low, high = points.min(axis=0), points.max(axis=0)
        varies = low < high
        self.unit = 2.0 ** (int(np.frexp(np.maximum(-low, high)[varies].max(initial=0.0))[1]) - 1)
        points = points if varies.all() else np.ascontiguousarray(points[:, varies])
        points = points if self.unit == 1 else points / self.unit
        norms, first = np.einsum("ij,ij->i", points, points), 0 if own else n_queries
        self._queries, self._points, self._sizes = points[:n_queries], points[first:], np.sqrt(norms)
        self._columns = np.arange(len(self._points), dtype=np.uint32)
        few = max(n_queries, len(self._points)) <= FEW
        if few and points.shape[1] > 2 * len(points):
            self._bounds: Bounds = DoubleBounds(points, norms, n_queries, first)
        else:
            self._bounds = SingleBounds(points, n_queries, first)
        self._step = n_queries if few else max(1, min(self.at.block, BLOCK_BUDGET // len(self._points)))
        if len(self._points) > BOXES_FROM:
            starts = self._columns[:: self._among.block]
            self._low = np.minimum.reduceat(self._points, starts)
            self._high = np.maximum.reduceat(self._points, starts)

    def _within_reach(self, queries: np.ndarray, slack: float) -> np.ndarray:
        """The points that might be neighbours of these queries, judging by boxes alone."""
        if len(self._points) <= BOXES_FROM:
            return self._columns
        block = self._among.block
        below, above = queries.min(axis=0) - self._high, self._low - queries.max(axis=0)
        gap, span = np.maximum(np.maximum(below, above), 0), np.minimum(below, above)
        gap, span = np.einsum("ij,ij->i", gap, gap), np.einsum("ij,ij->i", span, span)
        enough = min(-(-self._rank // block), len(span) - 1)  # one box to spare: the last may be nearly empty
        reach = np.sqrt(np.partition(span, enough)[enough]) * (1 + 2 * nearest.TIE) + slack
        boxes = np.flatnonzero(gap <= reach * reach).astype(np.uint32)
        if len(boxes) > 0.7 * len(gap):
            return self._columns
        columns = (boxes[:, None] * np.uint32(block) + self._columns[:block]).ravel()
        return columns[columns < len(self._points)]

    def _search(self, start: int, stop: int) -> nearest.Lists:
        rows = slice(start, stop)
        queries, sizes = self._queries[rows], self._sizes[rows]
        columns = self._within_reach(queries, nearest.ROUNDING * sizes.max())
        m, bounds = len(columns), self._bounds
        lower = bounds.lower(rows, slice(None) if columns is self._columns else columns)
        block = nearest.Block(queries, sizes, columns, lower, bounds.margin[rows], bounds.error)
        shortlist = nearest.Shortlist.of(m, self._rank, np.float32)
        room = len(queries) * (self._rank + self._rank // 8 + 2) + m  # enough unless ties abound
        while True:
            lists = nearest.Lists(
                np.empty(len(queries), np.uint64), np.empty(room, np.uint32), np.empty(room)
            )
            if nearest.gather(block, self._points, self._rank, shortlist, self.radius[rows], lists):
                return lists
            room *= 4

    def _search_and_keep(self, start: int, stop: int) -> nearest.Lists | None:
        lists = self._search(start, stop)
        return lists if len(lists.points) <= self._allowance * (stop - start) else None

    def _each_block(self, work: Callable[[int, int], T], worth_threads: bool) -> list[T]:
        n, step = len(self.at), self._step
        if worth_threads:
            return map_products(work, n, step)
        return [work(start, min(start + step, n)) for start in range(0, n, step)]
