"""How far one cell stands out in its column: a number beyond the usual range, or a very rare category."""

import numpy as np

from .._columns import MISSING, each_known

TAIL = 0.01  # the share of a column that lies beyond each end of its usual range
FAR = 1.5  # a number adds to the score from this many spreads beyond the usual range
RARE = 30  # a category adds to the score when it is this many times rarer than its column's average one


def shortfall(expected: np.ndarray | float, found: np.ndarray, tolerated: float) -> np.ndarray:
    """log(expected / found), less log(tolerated), and never below 0. Nothing found counts as one."""
    return np.log(np.maximum(expected / (tolerated * np.maximum(found, 1)), 1))


def spreads_of(known: np.ndarray) -> np.ndarray:
    """1.25 mean absolute deviations of sorted columns: the sd of normal values, but safe from a typo."""
    n, tail = known.shape[1], _tail(known.shape[1])
    deviations = np.abs(known - (known[:, [(n - 1) // 2]] / 2 + known[:, [n // 2]] / 2))
    # The largest deviations are capped, but not to 0 in a column that is nearly all one value.
    ends = np.hstack([deviations[:, : tail + 1], deviations[:, tail + 1 :][:, -1 - tail :]])
    cap = np.maximum(np.sort(ends)[:, -1 - tail], np.where(ends > 0, ends, np.inf).min(axis=1))
    return 1.25 * np.sum(np.minimum(deviations, cap[:, None]) / n, axis=1)


def _tail(n: int) -> int:
    return min(int(np.ceil(TAIL * n)), (n - 1) // 2)


class CellTerms:
    """Each column's spread, usual range and category counts, from its values in order (columns by rows)."""

    def __init__(self, ordered: np.ndarray, is_categorical: np.ndarray) -> None:
        m, n = ordered.shape
        self.spreads, self.low, self.high = np.zeros(m), np.full(m, -np.inf), np.full(m, np.inf)
        self.categories, known = np.zeros(m), np.array([values.searchsorted(MISSING) for values in ordered])

        def measure(c: np.ndarray, values: np.ndarray) -> None:
            tail = _tail(values.shape[1])
            self.spreads[c], self.low[c], self.high[c] = (
                spreads_of(values),
                values[:, tail],
                values[:, -1 - tail],
            )

        each_known(measure, ordered, ~is_categorical)
        # For each column: its categories, then any other value, then a gap.
        counts = list(np.column_stack([known, n - known]))
        for c in np.flatnonzero(is_categorical):
            counts[c] = np.r_[np.bincount(ordered[c, : known[c]].astype(np.intp)), 0, n - known[c]]
            self.categories[c] = len(counts[c]) - 2
        sizes, found = self.categories.astype(np.intp) + 2, np.concatenate(counts)
        self._starts = np.cumsum(sizes) - sizes
        self._terms = shortfall(np.repeat(n / np.add.reduceat(found > 0, self._starts), sizes), found, RARE)
        # Most cells lie between `low` and this ceiling, and add nothing. The commonest categories come first.
        common = np.add.reduceat(self._terms == 0, np.c_[self._starts, self._starts + sizes - 2].ravel())[::2]
        numbers = np.where(self._terms[self._starts] > 0, -np.inf, self.high)
        self._ceiling = np.where(is_categorical, np.minimum(common, self.categories) - 1, numbers)
        # Another number in a constant column is infinitely many spreads away, and counts as a new category.
        self._most = np.where(self.spreads > 0, np.log(np.finfo(float).max), shortfall(n, np.zeros(m), RARE))

    def terms(self, X: np.ndarray) -> np.ndarray:
        """What each cell of X would add to its row's score."""
        terms = np.zeros(X.T.shape)
        c, i = np.divmod(np.flatnonzero(((self.low > X) | (self._ceiling < X)).T), len(X))
        values = X[i, c]
        gaps = values == MISSING
        rare = self._terms[self._starts[c] + np.clip(values, 0, self.categories[c]).astype(np.intp) + gaps]
        with np.errstate(all="ignore"):
            beyond = np.maximum(self.low[c] - values, values - self.high[c]) / (FAR * self.spreads[c])
        terms[c, i] = np.where(gaps, rare, rare + np.minimum(np.log(np.fmax(beyond, 1)), self._most[c]))
        return terms.T
