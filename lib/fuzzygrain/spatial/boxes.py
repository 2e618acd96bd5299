"""Counting the rows inside many boxes of ranks: a k-d tree whose leaves are bit sets.

The tree drops a box at any node that it misses or swallows whole. At a leaf, each attribute has a table
of the sets "the k rows of lowest rank", one bit per row. A run of ranks is the XOR of two such sets, and
a box is the AND of its runs.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit import compiled
from .._threads import map_blocks, thread_count
from .bits import WORDS, empty_sets, keep_between, popcount

LEAF = 64 * WORDS  # rows in a leaf
BATCH = 1024  # boxes whose bit sets stay in the processor's cache together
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
    cut: int = 0  # the attribute that parts the halves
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
            sets = empty_sets(m * (min(LEAF, self.root.size) + 1) + BATCH, WORDS)
            longest = (stop - start).max(axis=1)
            pending = [(self.root, np.arange(len(some), dtype=np.uint32))]
            while pending:
                node, live = pending.pop()
                if (node.high - node.low <= longest).all():
                    whole = _swallowing(start, stop, live, node)
                    found[whole] += node.size
                    live = np.delete(live, live.searchsorted(whole)) if len(whole) else live
                if not len(live):
                    continue
                if not node.halves:
                    _count_leaf(start, stop, live, node.ranks, self.root.size, sets, found)
                for half in node.halves:
                    c = node.cut
                    meeting = _reaching(start[c], stop[c], live, half.high[c] - 1, half.low[c] + 1)
                    pending.append((half, meeting))
            counts[some] = found

        map_blocks(count_some, n, min(262_144, max(4096, n // thread_count() + 1)))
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
    cut = int(near.sum(axis=1).argmin())
    half = LEAF * ((len(rows) + LEAF - 1) // LEAF // 2)  # whole leaves
    rows[:] = rows[np.argpartition(ranks[cut][rows], half)]
    left, right = _grow(rows[:half], ranks, own), _grow(rows[half:], ranks, own)
    low, high = np.minimum(left.low, right.low), np.maximum(left.high, right.high)
    return _Node(len(rows), low, high, (left, right), cut)


@compiled
def _reaching(
    starts: np.ndarray, stops: np.ndarray, live: np.ndarray, down_to: int, up_to: int
) -> np.ndarray:
    """The live boxes whose run starts no later than `down_to` and stops no sooner than `up_to`."""
    kept, count = np.empty_like(live), 0
    for i in live:
        kept[np.uint64(count)] = i
        count += (starts[i] <= down_to) & (stops[i] >= up_to)
    return kept[:count]


def _swallowing(start: np.ndarray, stop: np.ndarray, live: np.ndarray, node: _Node) -> np.ndarray:
    """The live boxes that hold all of a node."""
    for c in range(len(start)):
        if len(live):
            live = _reaching(start[c], stop[c], live, node.low[c], node.high[c])
    return live


@compiled
def _rows_below(marks: np.ndarray, rank: int) -> int:
    """How many of the leaf's rows lie below `rank`.

    Each word of `marks` covers 32 ranks: its low half has a bit for each that is taken, and its high half
    counts the rows in earlier words.
    """
    word = np.int64(marks[np.uint64(rank >> 5)])
    return (word >> 32) + popcount(word & ((1 << (rank & 31)) - 1))


@compiled
def _tabulate(ranks: np.ndarray, marks: np.ndarray, lowest: np.ndarray) -> None:
    """For one attribute of a leaf, fill `marks` and make `lowest[k]` the set of its k lowest rows."""
    for rank in ranks:
        marks[rank >> 5] |= 1 << (rank & 31)
    below = 0
    for w in range(len(marks)):
        taken = marks[w]
        marks[w] = taken | below << 32
        below += popcount(taken)
    words = lowest.reshape(-1)[: (len(ranks) + 1) * WORDS]
    for w in range(len(words)):
        words[w] = 0
    for i in range(len(ranks)):
        lowest[_rows_below(marks, ranks[i]) + 1, i >> 6] = 1 << (i & 63)
    for w in range(len(ranks) * WORDS):
        words[w + WORDS] |= words[w]


@compiled
def _count_leaf(
    start: np.ndarray,
    stop: np.ndarray,
    live: np.ndarray,
    ranks: np.ndarray,
    n: int,
    sets: np.ndarray,
    found: np.ndarray,
) -> None:
    """Credit each live box with the leaf's rows inside it. `sets` is room for the tables and a batch."""
    m, size = ranks.shape
    marks = np.zeros((m, (n >> 5) + 1), dtype=np.int64)
    for c in range(m):
        _tabulate(ranks[c], marks[c], sets[c * (size + 1) :])
    kept, waiting = sets[-BATCH:], np.empty(BATCH, dtype=np.uint32)
    for first in range(0, len(live), BATCH):
        count = min(BATCH, len(live) - first)
        for i in range(count):
            waiting[i] = live[first + i]
            for w in range(WORDS):
                kept[i, w] = -1
        for c in range(m):
            starts, stops, mark, lowest = start[c], stop[c], marks[c], sets[c * (size + 1) :]
            for i in range(count):
                a, b = _rows_below(mark, starts[waiting[i]]), _rows_below(mark, stops[waiting[i]])
                keep_between(kept.ctypes, i, lowest.ctypes, a, b)
            if c % 8 == 7 and c < m - 4:
                count = _drop_empty(kept, waiting, count)
        for i in range(count):
            inside = 0
            for w in range(WORDS):
                inside += popcount(kept[i, w])
            found[waiting[i]] += inside


@compiled
def _drop_empty(kept: np.ndarray, waiting: np.ndarray, count: int) -> int:
    """An empty box needs no further attribute. Closes up the others, and counts them."""
    left = 0
    for i in range(count):
        held = 0
        for w in range(WORDS):
            held |= kept[i, w]
        if held:
            waiting[left] = waiting[i]
            for w in range(WORDS):
                kept[left, w] = kept[i, w]
            left += 1
    return left
