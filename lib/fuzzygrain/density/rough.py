"""Neighbourhood rough sets, their self-information, and the attribute order that it gives.

A row's neighbourhood holds every row within the Euclidean distance `delta`, itself included. A class's
lower approximation holds the rows whose neighbourhood lies inside the class; its upper approximation
holds those whose neighbourhood meets the class. Both depend only on how far each row is from the
nearest row of each class, so only `neighbourhoods` builds an n x n matrix.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.utils import check_array, check_X_y

from .._jit import REORDER, compiled
from .._threads import map_blocks

FLOOR = 1e-5  # stands in for an accuracy of 0 inside the logarithm
MATRIX_ROWS = 10_000
CHUNK = 128


def neighbourhoods(X: ArrayLike, delta: float) -> np.ndarray:
    """The neighbourhood relation as an n x n boolean matrix, for at most 10,000 rows."""
    rows = check_array(X, dtype=np.float64)
    if len(rows) > MATRIX_ROWS:
        raise ValueError(
            f"The neighbourhood matrix is limited to {MATRIX_ROWS:,} rows, got {len(rows):,}. "
            "approximations() and self_information() have no such limit."
        )
    return cdist(rows, rows, "sqeuclidean") <= _reach(delta)


def approximations(X: ArrayLike, y: ArrayLike, delta: float) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper approximations: boolean, one row per row of X, one column per sorted class."""
    table, reach = _Table(*check_X_y(X, y, dtype=np.float64)), _reach(delta)
    *others, last = range(len(table.columns))
    upper = np.empty_like(table.everything)
    upper[table.sorting] = table.nearest(others, [last], reach, reach)[:, :, 0] <= reach
    return upper & (upper.sum(axis=1, keepdims=True) == 1), upper


def self_information(X: ArrayLike, y: ArrayLike, delta: float) -> float:
    """How uncertain the columns of X leave the classes y: 0 when no neighbourhood mixes classes.

    It is the sum over classes of -(1 - a) ln a, where a is the size of the lower approximation over
    that of the upper. X is used as given, so scale it first.
    """
    lower, upper = approximations(X, y, delta)
    return float(information(lower.sum(axis=0) / upper.sum(axis=0)).sum())


def information(accuracy: np.ndarray) -> np.ndarray:
    """One class's term of the self-information, from its approximation accuracy."""
    return (1 - accuracy) * np.log(1 / np.where(accuracy > 0, accuracy, FLOOR))


class GreedyOrders:
    """For each of `deltas`, the order that always adds the attribute with the least self-information.

    Ties go to the first column. Orders are computed only as far as they are read, and radii that agree
    on the first attributes share the search for the next one.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, deltas: Sequence[float]) -> None:
        self._table = _Table(X, y)
        self._deltas = np.unique(deltas)
        self._reaches = np.array([_reach(delta) for delta in self._deltas])
        # For each start of an order: the radii that lead to it, and which classes each row still meets.
        self._arrivals = {tuple[int, ...](): (np.arange(len(self._deltas)), self._table.everything)}
        self._next: dict[tuple[tuple[int, ...], float], int] = {}

    def order(self, delta: float) -> Iterator[int]:
        """Column numbers, best first."""
        chosen: tuple[int, ...] = ()
        for _ in range(self._table.rows.shape[1]):
            if (chosen, delta) not in self._next:
                self._search(chosen)
            chosen += (self._next[chosen, delta],)
            yield chosen[-1]

    def _search(self, chosen: tuple[int, ...]) -> None:
        radii, met = self._arrivals.pop(chosen)
        reaches = self._reaches[radii]
        left = [a for a in range(self._table.rows.shape[1]) if a not in chosen]
        nearest = self._table.nearest(chosen, left, reaches[0], reaches[-1], met)
        scores = information(_accuracies(nearest, self._table.starts, reaches)).sum(axis=1)
        best = scores.round(10).argmin(axis=1)
        for place in set(best.tolist()):
            led = radii[best == place]
            self._arrivals[*chosen, left[place]] = led, nearest[:, :, place] <= self._reaches[led[-1]]
            self._next.update({(chosen, delta): left[place] for delta in self._deltas[led].tolist()})


def _reach(delta: float) -> float:
    """The squared radius, widened so that rounding cannot part two rows exactly `delta` apart."""
    if not 0 <= delta < np.inf:
        raise ValueError(f"delta must be a finite number of at least 0, got {delta!r}.")
    return float(delta) ** 2 * (1 + 1e-9)


class _Table:
    """The rows sorted by class, so that each class is one slice."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        codes = np.unique(y, return_inverse=True)[1]
        self.sorting = np.argsort(codes, kind="stable")
        self.starts = np.r_[0, np.bincount(codes).cumsum()]
        self.rows = np.asarray(X[self.sorting], dtype=np.float64)
        self.columns = np.ascontiguousarray(self.rows.T)
        self.everything = np.ones((len(X), len(self.starts) - 1), dtype=bool)

    def nearest(
        self,
        chosen: Sequence[int],
        left: Sequence[int],
        low: float,
        high: float,
        met: np.ndarray | None = None,
    ) -> np.ndarray:
        """[row, class, a]: squared distance to the class's nearest row, on `chosen` plus `left[a]`.

        It is exact between `low` and `high`, and on the right side of them otherwise. Pairs of a row and
        a class that are False in `met` are known to be farther than `high`.
        """
        base, extra = self.columns[list(chosen)], np.ascontiguousarray(self.rows[:, list(left)])
        wanted = self.everything if met is None else met
        out = np.empty((*wanted.shape, len(left)))
        map_blocks(
            lambda start, stop: _nearest(base, extra, self.starts, wanted, low, high, start, stop, out),
            len(out),
            1024,
        )
        return out


@compiled(fastmath=REORDER)
def _nearest(
    base: np.ndarray,
    extra: np.ndarray,
    starts: np.ndarray,
    wanted: np.ndarray,
    low: float,
    high: float,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    so_far = np.empty(CHUNK)
    best = np.empty(extra.shape[1])
    for i in range(start, stop):
        for c in range(len(starts) - 1):
            own = starts[c] <= i < starts[c + 1]
            best[:] = 0.0 if own else np.inf
            first, settled = starts[c], own or not wanted[i, c]
            while first < starts[c + 1] and not settled:
                last = min(first + CHUNK, starts[c + 1])
                so_far[:] = 0.0
                for a in range(len(base)):
                    here, column = base[a, i], base[a, first:last]
                    for j in range(len(column)):
                        so_far[j] += (column[j] - here) ** 2
                for j in range(last - first):
                    distance = so_far[j]
                    if distance <= high:  # one more attribute can only move a row farther away
                        unmet = 0
                        for a in range(len(best)):
                            best[a] = min(best[a], distance + (extra[first + j, a] - extra[i, a]) ** 2)
                            unmet += best[a] > low
                        if unmet == 0:
                            settled = True
                            break
                first = last
            for a in range(len(best)):
                out[i, c, a] = best[a]


@compiled
def _accuracies(nearest: np.ndarray, starts: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """[radius, class, a]: the size of the lower approximation over that of the upper."""
    _, classes, width = nearest.shape
    # Count each row at the first radius where it joins an upper or leaves a lower approximation.
    joins = np.zeros((len(reaches) + 1, classes, width))
    leaves = np.zeros((len(reaches) + 1, classes, width))
    for own in range(classes):
        for i in range(starts[own], starts[own + 1]):
            for a in range(width):
                first_mixed = len(reaches)
                for c in range(classes):
                    if nearest[i, c, a] <= reaches[-1]:
                        place = 0
                        while reaches[place] < nearest[i, c, a]:
                            place += 1
                        joins[place, c, a] += 1
                        if c != own:
                            first_mixed = min(first_mixed, place)
                leaves[first_mixed, own, a] += 1
    accuracy = np.empty((len(reaches), classes, width))
    for c in range(classes):
        for a in range(width):
            lower, upper = float(starts[c + 1] - starts[c]), 0.0
            for r in range(len(reaches)):
                lower -= leaves[r, c, a]
                upper += joins[r, c, a]
                accuracy[r, c, a] = lower / upper
    return accuracy
