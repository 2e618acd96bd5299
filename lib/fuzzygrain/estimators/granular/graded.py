"""Our order of attributes: a graded self-information on neighbourhoods that size themselves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..._threads import map_blocks
from ...density.rough import information
from ...spatial.vectors import padded
from ...spatial.votes import Voters

JUDGES = 1000  # at most this many rows judge a set of attributes, so the search is linear in n
FIRST_ROUND = 32
THREAD_WORK = 5_000_000  # distances worth handing to a thread
WIDE = 256  # more attributes than rows, from which threads share the attributes and not the judges
PATIENCE = 3  # attributes tried past the best set before the search gives up


class GradedInformation:
    """Self-information with shares of the vote in place of crisp approximations.

    A class's lower approximation is the vote its own rows give it, each row left out of its own vote.
    The upper one is its rows plus the vote it gets from other rows. Classes count by their size.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, k: int) -> None:
        self._voters, self._y = Voters(X, y, min(k, len(X) - 1)), y
        self._sizes = np.bincount(y)
        self._judges = _take_turns(self._voters.columns, y)[:JUDGES]
        self._own = np.eye(len(self._sizes))[y[self._judges]]

    def of(self, attributes: Sequence[int]) -> float:
        """The measure on one set of attributes."""
        return self.best_addition(attributes[:-1], attributes[-1:])[1]

    def best_addition(self, chosen: Sequence[int], left: ArrayLike) -> tuple[int, float]:
        """The attribute of `left` to add to `chosen`, and the measure with it.

        It is a race: each time the number of rows heard doubles, the worse half of the field drops out.
        """
        base, field = np.array(chosen, dtype=np.intp), np.array(left, dtype=np.intp)
        totals, heard = np.zeros((len(field), len(self._sizes), len(self._sizes))), 0
        while heard < len(self._judges):
            stop = max(2 * heard, FIRST_ROUND) if len(field) > 2 else JUDGES
            totals += self._totals(base, field, slice(heard, stop))
            heard, weights = stop, self._sizes / np.maximum(self._own[:stop].sum(axis=0), 1)
            lower = weights * totals.diagonal(axis1=1, axis2=2)
            upper = np.maximum(self._sizes + np.einsum("c,aco->ao", weights, totals) - lower, 1)
            scores = (information(lower / upper) @ self._sizes / len(self._y)).round(10)
            ranks = np.rint(1e10 * scores).astype(np.int64) * len(self._voters.columns) + field
            ahead = ranks.argsort()[: max(2, (len(field) + 1) // 2)]
            field, totals = field[ahead], totals[ahead]
        return int(field[0]), float(scores.min())

    def _totals(self, base: np.ndarray, field: np.ndarray, judges: slice) -> np.ndarray:
        """[a, class, other class]: the vote that the judges of a class give to the other."""
        rows, vote = self._judges[judges], self._voters.left_out
        if len(field) > len(self._y) + WIDE:  # share out the attributes, so that each is read once
            size = padded(1 + len(field) // 4)
            return np.concatenate(map_blocks(lambda a, b: vote(rows, base, field[a:b]), len(field), size))
        size = 1 + THREAD_WORK // (len(self._y) * (len(base) + len(field)))
        return np.add.reduce(map_blocks(lambda a, b: vote(rows[a:b], base, field), len(rows), size))

    def best_attributes(self) -> list[int]:
        """Add the best attribute while that helps. Unlike the crisp measure, this one rises with noise."""
        chosen: list[int] = []
        left, lowest, keep = np.arange(len(self._voters.columns)), np.inf, 0
        while len(left) and len(chosen) < keep + PATIENCE and lowest > 0:
            attribute, score = self.best_addition(chosen, left)
            left = left[left != attribute]
            chosen.append(attribute)
            if score < lowest:
                lowest, keep = score, len(chosen)
        return chosen[:keep]


def best_attributes(X: np.ndarray, y: np.ndarray, k: int) -> list[int]:
    """The attributes worth using, best first. The order of the columns of X does not matter."""
    order = _by_separation(X, y)
    return [order[a] for a in GradedInformation(X.take(order, axis=1), y, k).best_attributes()]


def _by_separation(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The columns by the share of their variance that lies between classes, so that the data breaks ties."""
    sizes, centred = np.bincount(y), X - X.mean(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    between = (1 / sizes) @ (np.eye(len(sizes))[y].T @ centred) ** 2
    shares = between / np.maximum(total, 1e-300)
    keys = list(zip((-shares).round(9), total.round(6), map(np.ndarray.tobytes, X.T.round(9)), strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _take_turns(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All rows, with the classes taking turns, so that a rare class is heard from the start.

    Golden-ratio steps through the sorted rows make every prefix an even sample, in any row order.
    """
    keys = np.ascontiguousarray(np.vstack([columns[::-1], y]).T, dtype=">f8")  # whose bytes sort like 0 … 1
    by_value = keys.view(f"V{keys.strides[0]}").ravel().argsort(kind="stable")
    rows = by_value[(np.arange(len(y)) * (5**0.5 - 1) / 2 % 1).argsort()]
    by_class = y[rows].argsort(kind="stable")
    classes, turn = y[rows[by_class]], np.empty(len(y), dtype=np.intp)
    turn[by_class] = np.arange(len(y)) - classes.searchsorted(classes)
    return rows[turn.argsort(kind="stable")]
