"""Counting the rows inside many boxes of ranks: a k-d tree whose leaves are bit sets.

The tree drops a box at any node that it misses or swallows whole. At a leaf, each attribute has a table
of the sets "the k rows of lowest rank", one bit per row. A run of ranks is the XOR of two such sets, and
a box is the AND of its runs.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._jit import compiled
from .._threads import map_blocks

WORDS = 16
LEAF = 64 * WORDS  # rows in a leaf
BATCH = 2048  # boxes whose bit sets stay in the processor's cache together
_PAIRS = np.random.default_rng(0).random((2, 256))  # shapes the tree, never the counts


class Box(NamedTuple):
    """Box i holds the ranks `start[c, i] <= rank < stop[c, i]` of each attribute c."""

    start: np.ndarray
    stop: np.ndarray


class _Node(NamedTuple):
    size: int
    low: np.ndarray
    high: np.ndarray  # one past the highest rank
    halves: tuple[Any, ...] = ()
    ranks: np.ndarray | None = None  # in a leaf


class RankTree:
    """Rows, given by their ranks (attributes by rows, no ties), cut so that their `own` boxes miss most."""

    def __init__(self, ranks: np.ndarray, own: Box) -> None:
        self.order = np.arange(ranks.shape[1])  # the rows, leaf by leaf
        self.root = _grow(self.order, ranks, own)

    def count(self, boxes: Box, order: np.ndarray | None = None) -> np.ndarray:
        """The number of rows in each box. An `order` that keeps similar boxes together saves time."""
        m, n = boxes.start.shape
        order = np.arange(n) if order is None else order
        counts = np.empty(n, dtype=np.int64)

        def count_some(first: int, last: int) -> None:
            some = order[first:last]
            start, stop = boxes.start.take(some, axis=1), boxes.stop.take(some, axis=1)
            found = np.zeros(len(some), dtype=np.int64)
            sets = _aligned(m * (min(LEAF, self.root.size) + 1) + BATCH)
            pending = [(self.root, np.arange(len(some), dtype=np.uint32))]
            while pending:
                node, live = pending.pop()
                live = _sift(start, stop, live, node.low, node.high, node.size, found)
                if len(live) and node.halves:
                    pending += [(half, live) for half in node.halves]
                elif len(live):
                    _count_leaf(start, stop, live, node.low, node.high, node.ranks, sets, found)
            counts[some] = found

        map_blocks(count_some, n, min(65_536, max(8192, (n + 3) // 4)))
        return counts


def _grow(rows: np.ndarray, ranks: np.ndarray, own: Box) -> _Node:
    """The subtree of `rows`, which it reorders in place."""
    if len(rows) <= LEAF:
        leaf = ranks.take(rows, axis=1)
        return _Node(len(rows), leaf.min(axis=1), leaf.max(axis=1) + 1, ranks=leaf)
    # Cut the attribute under which the fewest of some sampled pairs of rows are neighbours.
    x, y = rows[(_PAIRS * len(rows)).astype(np.intp)]
    rank = ranks.take(y, axis=1)
    near = (own.start.take(x, axis=1) <= rank) & (rank < own.stop.take(x, axis=1))
    half = LEAF * ((len(rows) + LEAF - 1) // LEAF // 2)  # whole leaves
    rows[:] = rows[np.argpartition(ranks[near.sum(axis=1).argmin()][rows], half)]
    left, right = _grow(rows[:half], ranks, own), _grow(rows[half:], ranks, own)
    return _Node(len(rows), np.minimum(left.low, right.low), np.maximum(left.high, right.high), (left, right))


def _aligned(count: int) -> np.ndarray:
    """Room for `count` bit sets, starting on a cache line."""
    room = np.empty(count * WORDS + 8, dtype=np.uint64)
    return room[-room.ctypes.data % 64 // 8 :][: count * WORDS].reshape(count, WORDS)


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _intersect(context: Any, kept: Any, a: Any, b: Any) -> Any:
    """`kept &= a ^ b` on the bit sets at three addresses. Numba would do so short a loop word by word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = [builder.inttoptr(arg, ir.VectorType(ir.IntType(64), WORDS).as_pointer()) for arg in args]
        kept, a, b = (builder.load(place, align=8) for place in places)
        builder.store(builder.and_(kept, builder.xor(a, b)), places[0], align=8)

    return types.void(types.int64, types.int64, types.int64), emit


@compiled
def _sift(
    start: np.ndarray,
    stop: np.ndarray,
    live: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    size: int,
    found: np.ndarray,
) -> np.ndarray:
    """The live boxes that cut through a node. Those that swallow it are credited with its size."""
    state = np.zeros(len(live), dtype=np.uint8)  # bit 0: leaves some of the node out; bit 1: all of it
    for c in range(len(low)):
        starts, stops, lowest, highest = start[c], stop[c], low[c], high[c]
        for i in range(len(live)):
            a, b = starts[live[i]], stops[live[i]]
            state[i] |= ((a > lowest) | (b < highest)) + 2 * ((a >= highest) | (b <= lowest))
    cutting = np.empty_like(live)
    kept = 0
    for i in range(len(live)):
        found[live[i]] += size * (state[i] == 0)
        cutting[kept] = live[i]
        kept += state[i] == 1
    return cutting[:kept]


@compiled(inline="always")
def _rows_below(marks: np.ndarray, before: np.ndarray, offset: int) -> int:
    """How many bits of `marks` are set below bit `offset`."""
    word, bit = np.uint64(offset >> 6), np.uint64(offset & 63)
    return before[word] + _popcount(marks[word] & ((np.uint64(1) << bit) - np.uint64(1)))


@compiled
def _count_leaf(
    start: np.ndarray,
    stop: np.ndarray,
    live: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    ranks: np.ndarray,
    sets: np.ndarray,
    found: np.ndarray,
) -> None:
    """Credit each live box with the leaf's rows inside it."""
    m, size = ranks.shape
    words = ((high - low).max() >> 6) + 1
    marks = np.zeros((m, words), dtype=np.uint64)  # which ranks, from `low` on, are in this leaf
    before = np.zeros((m, words), dtype=np.uint16)
    row_at = np.empty(size, dtype=np.int64)
    for c in range(m):
        for i in range(size):
            offset = ranks[c, i] - low[c]
            marks[c, offset >> 6] |= np.uint64(1) << np.uint64(offset & 63)
        for w in range(1, words):
            before[c, w] = before[c, w - 1] + _popcount(marks[c, w - 1])
        for i in range(size):
            row_at[_rows_below(marks[c], before[c], ranks[c, i] - low[c])] = i
        lowest = sets[BATCH + c * (size + 1) :]
        lowest[0] = 0
        for k in range(size):
            for w in range(WORDS):
                lowest[k + 1, w] = lowest[k, w]
            lowest[k + 1, row_at[k] >> 6] |= np.uint64(1) << np.uint64(row_at[k] & 63)

    base, step = np.int64(sets.ctypes.data), 8 * WORDS
    ends = np.empty((2, BATCH), dtype=np.int32)
    for first in range(0, len(live), BATCH):
        batch = live[first : first + BATCH]
        sets[: len(batch)] = ~np.uint64(0)
        for c in range(m):
            starts, stops, mark, below, origin, span = (
                start[c],
                stop[c],
                marks[c],
                before[c],
                low[c],
                high[c] - low[c],
            )
            for i in range(len(batch)):
                ends[0, i] = _rows_below(mark, below, max(starts[batch[i]] - origin, 0))
                ends[1, i] = _rows_below(mark, below, min(stops[batch[i]] - origin, span))
            table = base + step * (BATCH + c * (size + 1))
            for i in range(len(batch)):
                _intersect(base + step * i, table + step * ends[0, i], table + step * ends[1, i])
        for i in range(len(batch)):
            inside = 0
            for w in range(WORDS):
                inside += _popcount(sets[i, w])
            found[batch[i]] += inside
