"""Neighbourhoods that size themselves, and their vote. They are ours, not the paper's.

One radius cannot suit one attribute and twenty. Here a row's neighbourhood is its k nearest rows, with
all that tie for the last place. Each votes for its class with the weight exp(-4 (d / k-distance)^2), and
a class's share of the vote says how far the row belongs to it.
"""

import math

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._jit import REORDER, compiled
from .._threads import map_blocks
from .nearest import TIE, Shortlist, at_most, select, upper_bound
from .vectors import LANES, aligned, bits, load, padded, power_of_two, spread, store, where

SHARPNESS = 4.0
TREE_FROM = 400  # queries, and rows for each of the 2^m orthants, from which a k-d tree repays its cost
SIDE_BY_SIDE = 40  # rows for each of k, up to which many attributes are quicker to try together


class Voters:
    """The rows of X, whose classes y are numbered from 0. Some of the `classes` may have no row."""

    def __init__(self, X: np.ndarray, y: np.ndarray, k: int, classes: int | None = None) -> None:
        self.classes = classes or int(y.max()) + 1
        self.columns, self.y, self.k = np.ascontiguousarray(X.T), y, min(k, len(X))

    def on(
        self, queries: np.ndarray, selves: np.ndarray, chosen: np.ndarray, left: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Shares [query, a, class] and winners' nearest rows [query, a], on `chosen` plus `left[a]`.

        The row `selves[i]`, unless it is −1, has no say on query i.
        """
        room = Shortlist.of(len(self.y), self.k, np.float64)
        return _vote(self.columns, self.y, self.classes, self.k, queries, selves, chosen, left, room)

    def left_out(self, rows: np.ndarray, chosen: np.ndarray, left: np.ndarray) -> np.ndarray:
        """[a, class, other class]: the vote that a class's `rows` give, each left out of its own."""
        if len(left) < LANES or len(self.y) > SIDE_BY_SIDE * self.k:
            shares = self.on(np.ascontiguousarray(self.columns.take(rows, axis=1).T), rows, chosen, left)[0]
            return np.tensordot(np.eye(self.classes)[self.y[rows]], shares, (0, 0)).swapaxes(0, 1)
        base = self.columns[chosen].T
        so_far = cdist(base[rows], base, "sqeuclidean")
        so_far[np.arange(len(rows)), rows] = np.inf
        order, totals = so_far.argsort(), np.zeros((self.classes, self.classes, padded(len(left))))
        _vote_side_by_side(self.columns, self.y, self.k, rows, so_far, order, left, totals)
        return totals[..., : len(left)].transpose(2, 0, 1)


def votes(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's share of every query's vote, and the nearest row of the class that wins it."""
    voters, every = Voters(X, y, k), np.arange(X.shape[1])
    queries, nobody = np.ascontiguousarray(queries), np.full(len(queries), -1)
    tall = len(queries) >= TREE_FROM and len(X) > max(TREE_FROM << X.shape[1], 4000, 20 * k)
    tree = KDTree(X, balanced_tree=False) if tall and np.abs(queries).max() < 1e100 else None
    if tree is not None and _within_reach(tree, queries[:64], k) is None:
        tree = None  # a table of ties

    def block(a: int, b: int) -> tuple[np.ndarray, np.ndarray]:
        asked = (queries[a:b], nobody[a:b], every[:-1], every[-1:])
        if tree is None or (rows := _within_reach(tree, queries[a:b], k)) is None:
            return voters.on(*asked)
        shares, nearest = Voters(X[rows], y[rows], k, voters.classes).on(*asked)
        return shares, rows[nearest]

    blocks = map_blocks(block, len(queries), 512 if tree is None else 64)
    shares, nearest = (np.concatenate(part)[:, 0] for part in zip(*blocks, strict=True))
    return shares, nearest


def _within_reach(tree: KDTree, queries: np.ndarray, k: int) -> np.ndarray | None:
    """Rows that include every query's voters, or None if too many tie for some query's last place."""
    distances, rows = tree.query(queries, k + 4)
    return np.unique(rows) if (distances[:, -1] > distances[:, k - 1] * (1 + 2 * TIE)).all() else None


@compiled(fastmath=REORDER)
def _vote(
    columns: np.ndarray,
    y: np.ndarray,
    classes: int,
    k: int,
    queries: np.ndarray,
    selves: np.ndarray,
    chosen: np.ndarray,
    left: np.ndarray,
    room: Shortlist,
) -> tuple[np.ndarray, np.ndarray]:
    n = len(y)
    shares = np.zeros((len(queries), len(left), classes))
    nearest = np.zeros((len(queries), len(left)), dtype=np.intp)
    so_far, squared, found = np.empty(n), np.empty(n), room.found
    for i in range(len(queries)):
        so_far[:] = 0.0
        for a in chosen:
            here, column = queries[i, a], columns[a]
            for j in range(n):
                so_far[j] += (column[j] - here) ** 2
        if selves[i] >= 0:
            so_far[selves[i]] = np.inf
        for place in range(len(left)):
            here, column = queries[i, left[place]], columns[left[place]]
            for j in range(n):
                squared[j] = so_far[j] + (column[j] - here) ** 2
            count = at_most(squared, upper_bound(squared, k, room) * (1 + TIE), room)
            for f in range(count):
                room.scratch[f] = squared[found[f]]
            reach = select(room.scratch, count, k) * (1 + TIE)
            share, total = shares[i, place], 0.0
            for f in range(count):
                if squared[found[f]] <= reach:
                    weight = np.exp(-SHARPNESS * squared[found[f]] / reach) if reach > 0 else 1.0
                    share[y[found[f]]] += weight
                    total += weight
            winner, least = 0, np.inf
            for c in range(classes):
                share[c] /= total
                winner = c if share[c] > share[winner] else winner
            for f in range(count):
                if y[found[f]] == winner and squared[found[f]] < least:
                    nearest[i, place], least = found[f], squared[found[f]]
    return shares, nearest


@compiled(fastmath={"contract"})
def _vote_side_by_side(
    columns: np.ndarray,
    y: np.ndarray,
    k: int,
    rows: np.ndarray,
    so_far: np.ndarray,
    order: np.ndarray,
    left: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add each row's shares to totals[its class, class, a], with one attribute of `left` in each lane."""
    n, classes = len(y), len(totals)
    room = aligned((2 * n + k + classes + 4) * LANES).reshape(-1, LANES)
    values, squared, least, sums = room[:n], room[n : 2 * n + 4], room[2 * n + 4 : -classes], room[-classes:]
    for first in range(0, len(left), LANES):
        for a in range(LANES):
            column = np.uint64(left[min(first + a, len(left) - 1)])
            for j in range(n):
                values[j, a] = columns[column, j]
        for i, own in enumerate(rows):
            heard = _hear(values, own, so_far, order, i, squared, least)
            reach, whole = load(least, k - 1, 0) * (1 + TIE), spread(0.0)
            rate = -SHARPNESS / math.log(2) / max(reach, 1e-300)
            for c in range(classes):
                store(0.0, sums, c, 0)
            for h in range(heard):
                distance, c = load(squared, h, 0), y[np.uint64(order[i, h])]
                weight = where(distance > reach, 0.0, power_of_two(rate * distance))
                store(load(sums, c, 0) + weight, sums, c, 0)
                whole += weight
            for c in range(classes):
                store(load(totals, y[own], c, first) + load(sums, c, 0) / whole, totals, y[own], c, first)


@compiled(fastmath={"contract"}, forceinline=True)
def _hear(
    values: np.ndarray,
    own: int,
    so_far: np.ndarray,
    order: np.ndarray,
    i: int,
    squared: np.ndarray,
    least: np.ndarray,
) -> int:
    """Write the voters' `squared` distances and keep the `least` in order, four at a time. Counts the voters.

    A further attribute only adds distance. So they come in `order` of their distance `so_far`, and cannot
    displace one that is nearer than that in every lane.
    """
    n, k, here = len(values), len(least), load(values, own, 0)
    for r in range(k):
        store(np.inf, least, r, 0)
    settled = 0
    for heard in range(0, n - 1, 4):
        start = so_far[i, np.uint64(order[i, heard])]
        while settled < k and bits(load(least, settled, 0) * (1 + TIE) < start) == (1 << LANES) - 1:
            settled += 1
        if settled == k:
            return heard
        for h in range(heard, heard + 4):
            j = np.uint64(order[i, np.uint64(min(h, n - 1))])  # the last is the row itself, infinitely far
            gap = load(values, j, 0) - here
            store(so_far[i, j] + gap * gap, squared, h, 0)
        a, b = load(squared, heard, 0), load(squared, heard + 1, 0)
        c, d = load(squared, heard + 2, 0), load(squared, heard + 3, 0)
        for r in range(settled, min(k, heard + 4)):
            kept = load(least, r, 0)
            kept, a = min(kept, a), max(kept, a)
            kept, b = min(kept, b), max(kept, b)
            kept, c = min(kept, c), max(kept, c)
            kept, d = min(kept, d), max(kept, d)
            store(kept, least, r, 0)
    return n - 1
