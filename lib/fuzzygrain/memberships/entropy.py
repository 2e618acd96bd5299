"""Memberships that fall where the classes mix."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import entr

from .. import qp
from ..density.neighbours import neighbourhood_mean
from .base import Membership, classes, has_no_shape, imbalance, or_equal
from .centre import ClassCentre


def class_entropy(X: np.ndarray, y: np.ndarray, minority: Any, k: int) -> np.ndarray:
    """The entropy in bits of the labels in each row's k-neighbourhood: 0 if pure, 1 if half and half."""
    share = neighbourhood_mean(X, np.asarray(y == minority), k)
    # Rounding makes p and 1 - p give the same entropy to the last bit.
    return np.round((entr(share) + entr(1 - share)) / np.log(2), 12)


class Entropy(Membership):
    """EFSVM (Fan et al., 2017): 1 in the minority, and 1 - beta (l - 1) in the majority.

    l = 1 ... `bins` numbers the equal-width bin into which the class entropy of the row's k neighbours falls.
    """

    def __init__(self, *, k: int = 7, beta: float = 0.05, bins: int = 10) -> None:
        self.k = k
        self.beta = beta
        self.bins = bins

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        if not (self.bins >= 1 and self.beta >= 0 and self.beta * (self.bins - 1) <= 1):
            raise ValueError(f"Need bins >= 1 and 0 <= beta <= 1/(bins - 1); got {self.bins}, {self.beta}.")
        entropy, s = class_entropy(X, y, minority, self.k), np.ones(len(y))
        for rows, is_majority in classes(y, minority):
            above_least = entropy[rows] - entropy[rows].min()
            if is_majority and above_least.any():
                level = np.minimum(np.floor(self.bins * above_least / above_least.max()), self.bins - 1)
                s[rows] = 1 - self.beta * level
        return s


class EntropyCentre(Membership):
    """After Zhang et al. (2021): (1 - class entropy of the k neighbours) times Lin and Wang's membership.

    The majority is multiplied by r. A reconstruction: the ingredients are theirs, the product is our reading.
    """

    def __init__(self, *, k: int = 7) -> None:
        self.k = k

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        s = (1 - class_entropy(X, y, minority, self.k)) * ClassCentre().weights(X, y, minority, None)
        for rows, _ in classes(y, minority):
            s[rows] = imbalance(rows) * (1.0 if has_no_shape(X[rows]) else or_equal(s[rows]))
        return s
