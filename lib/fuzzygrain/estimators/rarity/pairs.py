"""Pairs of values that are each common, but far rarer together than chance would have them.

A number's level is the sixteenth of its column in which it lies, and rows are alike in that column when
their levels differ by at most one. Each of the sixteen commonest categories is a level, and so is a gap.
"""

import numpy as np

from ..._threads import map_blocks, map_products, thread_count
from ...spatial.runs import EDGES, count_edges, count_pairs, runs
from .._columns import MISSING, each_known
from .cells import shortfall

BANDS = EDGES - 1
OTHER, GAP, LEVELS = BANDS, BANDS + 1, BANDS + 2  # the less common categories belong to no pair
APART = 4  # a pair adds to the score when it is this many times rarer than in independent columns
MOST_PAIRS = 200  # every pair of 20 columns; in a wider table, the most correlated pairs
MOST_COLUMNS = 1000
FLAGS = 8  # the commonest categories of a column, by which its correlations are judged
CHUNK = 1024  # rows multiplied at once: few enough for the cache, and for float32 to stay exact

_SAME = np.diag(np.arange(LEVELS) != OTHER).astype(float)
_NEAR = _SAME.copy()
_NEAR[:BANDS, :BANDS] = np.abs(np.subtract.outer(range(BANDS), range(BANDS))) <= 1


class PairTerms:
    """The counts of each two levels in pairs of the given `columns` of X. `ordered` is X.T, sorted."""

    def __init__(self, X: np.ndarray, ordered: np.ndarray, is_categorical: np.ndarray, columns: np.ndarray):
        self.alike = np.where(is_categorical[:, None, None], _SAME, _NEAR)
        self._edges = _edges(ordered, is_categorical)
        levels = self.levels(X)
        pairs = _candidates(levels, is_categorical, columns[:MOST_COLUMNS])
        counts = np.zeros((len(pairs), LEVELS, LEVELS), dtype=np.int64)
        block = 1 + 2_000_000 // len(X)
        map_blocks(lambda a, b: count_pairs(levels, pairs[a:b], counts[a:b]), len(pairs), block)
        first, second = self.alike[pairs.T]
        expected = counts.sum(axis=2, keepdims=True) * counts.sum(axis=1, keepdims=True)
        terms = shortfall(first @ expected @ second / len(X), first @ counts @ second, APART)
        telling = terms.any(axis=(1, 2))
        self.pairs, self._terms = pairs[telling], terms[telling]

    def levels(self, X: np.ndarray) -> np.ndarray:
        """The level of each cell, columns by rows."""
        levels = np.empty(X.T.shape, dtype=np.int8)
        count_edges(self._edges, np.ascontiguousarray(X.T), levels)
        return levels

    def terms(self, X: np.ndarray) -> np.ndarray:
        """What each of `pairs` would add to each row's score, rows by pairs."""
        if not len(self.pairs):
            return np.empty((len(X), 0))
        first, second = self.levels(X)[self.pairs.T]
        starts = np.arange(len(self.pairs))[:, None] * LEVELS**2
        return self._terms.take(starts + (first * np.int16(LEVELS) + second)).T


def _edges(ordered: np.ndarray, is_categorical: np.ndarray) -> np.ndarray:
    """The least value of each level but the first. Equal values go to the level of their middle rank."""
    edges = np.tile(np.append(np.arange(1, OTHER + 1), MISSING), (len(ordered), 1))

    def cut(c: np.ndarray, known: np.ndarray) -> None:
        ranks = np.arange(1, BANDS) * known.shape[1] / BANDS
        values = known.take(ranks.astype(np.intp), axis=1)
        middle = np.mean(runs(known, values, np.zeros(len(c))), axis=0)
        edges[c, :-2] = np.where(middle >= ranks, values, np.nextafter(values, np.inf))
        edges[c, -2] = MISSING

    each_known(cut, ordered, ~is_categorical)
    return edges


def _candidates(levels: np.ndarray, is_categorical: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The pairs of columns to count, one in each row."""
    a, b = np.triu_indices(len(columns), 1)
    if len(a) > MOST_PAIRS:
        strength = _correlations(levels[columns], is_categorical[columns])[a, b]
        strong = np.flatnonzero(strength >= np.partition(strength, -MOST_PAIRS)[-MOST_PAIRS])
        strongest = strong[np.argsort(-strength[strong], kind="stable")[:MOST_PAIRS]]
        a, b = a[strongest], b[strongest]
    return np.column_stack([columns[a], columns[b]])


def _correlations(levels: np.ndarray, is_categorical: np.ndarray) -> np.ndarray:
    """The largest |correlation| of each two columns, by a number's level and by each category's flag."""
    m, n = levels.shape
    widths = np.where(is_categorical, np.minimum(levels.max(axis=1) + 1, min(FLAGS, MOST_COLUMNS // m)), 1)
    owners, starts = np.repeat(np.arange(m), widths), np.cumsum(widths) - widths
    flags, codes = is_categorical[owners], (np.arange(len(owners)) - starts[owners])[:, None]

    def moments(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        sums, products = np.zeros(len(owners)), np.zeros((len(owners), len(owners)))
        for first in range(start, stop, CHUNK):
            # Sums of small whole numbers are exact, so the choice does not depend on the order of the rows.
            block = levels[owners, first : min(first + CHUNK, stop)]
            block[flags] = block[flags] == codes[flags].astype(np.int8)
            features = block.astype(np.float32)
            sums += features.sum(axis=1)
            products += features @ features.T
        return sums, products

    shares = map_products(moments, n, max(CHUNK, 1 + n // thread_count()))
    sums, products = (np.sum(parts, axis=0) for parts in zip(*shares, strict=True))
    scatter = n * products - np.outer(sums, sums)
    scale = np.sqrt(np.maximum(scatter.diagonal(), 1))
    strength = np.abs(scatter) / np.outer(scale, scale)
    if len(owners) == m:
        return strength
    return np.maximum.reduceat(np.maximum.reduceat(strength, starts, axis=0), starts, axis=1)
