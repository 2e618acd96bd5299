"""Neighbourhoods that shrink along sequences of columns, each within a sample of up to 256 rows.

A set of a sample's rows is four words, one bit per row. Each step has a table of the sets "the k rows lowest
in this column". A neighbourhood under one column is the XOR of two such sets, and under several their AND.
"""

import numpy as np
import pandas as pd

from .._jit import compiled
from .bits import empty_sets, keep_and_count

WORDS = 4
SAMPLE = 64 * WORDS
FEW = 256  # up to so many rows, one call sorts all the columns sooner than a call for each
_LOGS = np.log1p(np.arange(SAMPLE + 1))


class Sequences:
    """Sequence t counts within `samples[t]`, rows of X. Its step j has `columns[t, j]` and `radii[t, j]`."""

    def __init__(self, X: np.ndarray, samples: np.ndarray, columns: np.ndarray, radii: np.ndarray) -> None:
        self.columns, self.radii, self._used = columns, radii, np.unique(columns)
        self.ordered = np.full((*columns.shape, samples.shape[1] + 1), np.nan)  # NaN stops every search
        values = self.ordered[..., :-1]
        values[:] = X.T.take(len(X) * columns[:, :, None] + samples[:, None, :])
        self.lowest = np.empty((*self.ordered.shape, WORDS), dtype=np.int64)
        _accumulate(np.argsort(values, axis=2), self.lowest)
        values.sort(axis=2)

        # Of equal rows, the one that was drawn first stands for all.
        drawn = pd.unique(samples.ravel())
        self.keys, first = np.unique(_keys(X.T.take(drawn, axis=1)), return_index=True)
        key_of_row = np.full(len(X), len(self.keys))
        key_of_row[drawn[first]] = np.arange(len(first))
        self.members = key_of_row[samples]

    def mean_log_sizes(self, X: np.ndarray) -> np.ndarray:
        """For each of at most 2¹⁶ rows, the mean over all steps of log(1 + its neighbours), itself aside."""
        cells = np.ascontiguousarray(X.T)
        keys, own = _keys(cells), np.empty(len(X), dtype=np.intp)
        by_key = keys.argsort()  # searching in order is several times quicker
        own[by_key] = self.keys.searchsorted(keys[by_key])
        own[self.keys.take(own, mode="clip") != keys] = -1
        values, order = np.empty(cells.shape), np.empty(cells.shape, dtype=np.uint16)
        if len(X) <= FEW:
            values, order[:] = np.sort(cells), cells.argsort()
        else:
            for c in self._used:
                order[c] = ranked = cells[c].argsort()
                cells[c].take(ranked, out=values[c], mode="clip")
        total = np.zeros(len(X))
        slots = np.full(len(self.keys) + 2, -1, dtype=np.int16)
        live, sets = empty_sets(len(X), WORDS), empty_sets(2 * SAMPLE + 1, WORDS)
        room = (slots, live, sets, np.empty(len(X), dtype=np.uint16))
        block = (values, order, own)
        _walk(self.columns, self.radii, self.ordered, self.lowest, self.members, block, room, total)
        return total / self.columns.size


def _keys(columns: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row. A chance match would cost a row one neighbour in a few samples."""
    keys = np.zeros(columns.shape[1], dtype=np.uint64)
    _hash(columns, keys)
    return keys


@compiled
def _hash(columns: np.ndarray, keys: np.ndarray) -> None:
    """Stir in each cell with the multipliers of SplitMix64."""
    for c in range(len(columns)):
        for i in range(len(keys)):
            key = keys[i] ^ np.float64(columns[c, i] + 0.0).view(np.uint64)  # adding 0 turns -0.0 into 0.0
            key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            keys[i] = key ^ key >> np.uint64(31)


@compiled
def _accumulate(order: np.ndarray, lowest: np.ndarray) -> None:
    """Make `lowest[t, j, k]` the set of the rows `order[t, j, :k]`."""
    for t in range(order.shape[0]):
        for j in range(order.shape[1]):
            sets, rows = lowest[t, j], order[t, j]
            for w in range(WORDS):
                sets[0, w] = word = 0
                for k in range(len(rows)):
                    word |= (rows[k] >> 6 == w) << (rows[k] & 63)
                    sets[k + 1, w] = word


@compiled
def _walk(
    columns: np.ndarray,
    radii: np.ndarray,
    ordered: np.ndarray,
    lowest: np.ndarray,
    members: np.ndarray,
    block: tuple[np.ndarray, np.ndarray, np.ndarray],
    room: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    total: np.ndarray,
) -> None:
    """Add each step's log(1 + neighbours) to `total`. `live` holds the neighbours that a row has left."""
    values, order, own = block
    slots, live, sets, set_of = room
    for t in range(len(columns)):
        for j in range(members.shape[1]):
            slots[members[t, j]] = j
        for i in range(len(own)):
            for w in range(WORDS):
                live[i, w] = -1
            slot = slots[own[i]]
            if slot >= 0:
                live[i, slot >> 6] ^= 1 << (slot & 63)
        for j in range(members.shape[1]):
            slots[members[t, j]] = -1
        for j in range(columns.shape[1]):
            c = columns[t, j]
            _neighbours(values[c], order[c], ordered[t, j], lowest[t, j], radii[t, j], sets, set_of)
            for i in range(len(own)):
                total[i] += _LOGS[np.uint64(keep_and_count(live.ctypes, i, sets.ctypes, set_of[i]))]


@compiled
def _neighbours(
    values: np.ndarray,
    rows: np.ndarray,
    ordered: np.ndarray,
    lowest: np.ndarray,
    radius: float,
    sets: np.ndarray,
    set_of: np.ndarray,
) -> None:
    """Write one step's distinct neighbourhoods to `sets`, and which of them is each row's to `set_of`.

    As in SANC, the rows come in order of value, so both ends of the run only move up.
    """
    a = b = k = found = np.uint64(0)
    one, n = np.uint64(1), np.uint64(len(values))
    while k < n:
        while ordered[a] < values[k] - radius:
            a += one
        while ordered[b] <= values[k] + radius:
            b += one
        for w in range(WORDS):
            sets[found, w] = lowest[a, w] ^ lowest[b, w]
        first, beyond = ordered[a], ordered[b]
        while k < n and not ((first < values[k] - radius) | (beyond <= values[k] + radius)):
            set_of[rows[k]] = found
            k += one
        found += one
