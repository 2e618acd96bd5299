"""One-against-one: a table split into pairs of classes, and the pairs' decisions joined again."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..metrics import rarest
from ..qp.kernels import Kernel
from ..solver import Expansion

Array = NDArray[np.float64]


@cache
def pairs_of_classes(count: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """[class, rival]: the number of their pair, and whether the class is the later one, which has sign +1."""
    numbers, others = np.zeros((count, count), dtype=np.intp), ~np.eye(count, dtype=bool)
    numbers[np.triu_indices(count, 1)] = np.arange(count * (count - 1) // 2)
    return (numbers + numbers.T)[others].reshape(count, -1), np.tri(count, count - 1, -1, dtype=bool)


class Pairs:
    """The rows `kept` of every pair of classes, end to end: pair k has the entries `spans[k]`."""

    def __init__(self, y: NDArray[Any], kept: NDArray[np.intp]) -> None:
        self.classes, counts = np.unique(y[kept], return_counts=True)
        if len(counts) < 2:
            raise ValueError(
                f"Fitting needs rows of at least two classes; got one class, {self.classes.tolist()[0]!r}."
            )
        self.codes, codes = np.full(len(y), -1), self.classes.searchsorted(y[kept])
        self.codes[kept] = codes
        numbers = pairs_of_classes(len(counts))[0]
        small = numbers.astype(np.min_scalar_type(numbers.size))  # short integers sort in linear time
        places, self.rivals = np.divmod(small[codes].argsort(axis=None, kind="stable"), len(counts) - 1)
        self.rows, self.signs = kept[places], np.where(self.rivals < codes[places], 1.0, -1.0)
        self.members = numbers.argsort(axis=None, kind="stable").reshape(-1, 2) // (len(counts) - 1)
        self.minority_sides, self.sizes = rarest(counts[self.members]), counts[self.members].sum(axis=1)
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        self.spans = list(map(slice, self.starts.tolist(), self.starts[1:].tolist()))

    def __len__(self) -> int:
        return len(self.spans)

    def labels(self, k: int) -> list[Any]:
        return self.classes[self.members[k]].tolist()

    def minority(self, k: int) -> Any:
        return self.classes[self.members[k, self.minority_sides[k]]]

    def checked(self, s: Array) -> Array:
        """`s`, one for each entry, if they can serve as memberships."""
        if s.min() > 0 and s.max() < np.inf:
            return s
        for k, span in enumerate(self.spans):
            for label, sign in zip(self.labels(k), (-1, 1), strict=True):
                own = s[span][self.signs[span] == sign]
                faults = {
                    "is NaN or infinite for a row": not np.isfinite(own).all(),
                    "is negative for a row": (own < 0).any(),
                    "is 0 for every row": not own.any(),
                }
                for fault, found in faults.items():
                    if found:
                        raise ValueError(f"The membership {fault} of class {label!r}.")
        return s


class PairSums:
    """x ↦ Σ coef·k(x, vector) for every pair.

    `coef` is [vector, rival of its class], or has an axis for C between those.
    """

    def __init__(self, kernel: Kernel, vectors: Array, codes: NDArray[np.intp], coef: Array) -> None:
        count = coef.shape[-1] + 1
        self.by_class = Expansion(kernel, vectors, coef, codes, count)
        # Each pair adds two entries of [class, rival].
        self.first, self.second = pairs_of_classes(count)[0].argsort(axis=None).reshape(-1, 2).T.copy()

    def __call__(self, X: Array) -> Array:
        """[row, ..., pair]"""
        sums = self.by_class(X).swapaxes(1, -2)
        sums = sums.reshape(*sums.shape[:-2], -1)
        return sums.take(self.first, axis=-1) + sums.take(self.second, axis=-1)


def join(decisions: Array, n_classes: int) -> Array:
    """From a decision per pair (the last axis) to one value for two classes, or a score per class.

    A class scores its votes, plus less than a third of a vote for its summed decisions, as in `SVC`.
    """
    if n_classes == 2:
        return decisions[..., 0]
    numbers, later = pairs_of_classes(n_classes)
    own = decisions.take(numbers, axis=-1)
    votes, sums = ((own > 0) == later).sum(axis=-1), np.einsum("...cr,cr->...c", own, 2.0 * later - 1)
    return votes + sums / (3 * (np.abs(sums) + 1))


def winners(scores: Array, classes: NDArray[Any]) -> NDArray[Any]:
    """The labels that the output of `join` stands for."""
    return classes[(scores > 0).astype(np.intp) if len(classes) == 2 else scores.argmax(axis=-1)]
