"""The membership of LOF-FSVM."""

from __future__ import annotations

from math import isqrt
from typing import Any

import numpy as np
from scipy.special import expit

from .. import qp
from ..density.lof import local_outlier_factor
from ..density.neighbours import check_k, locations
from .base import Membership, classes


class LocalOutlier(Membership):
    """s = 1 / (1 + exp(LOF)) in the majority and 1 in the minority, with LOF computed within the class.

    Parameters
    ----------
    k : the neighbourhood size; None is the square root of the number of training rows. It is capped at half
        the class's distinct rows, because a neighbourhood that holds the whole class finds no outlier.
    both_classes : weigh the minority by its LOF too. Equal classes are always both weighed.
    """

    def __init__(self, *, k: int | None = None, both_classes: bool = False) -> None:
        self.k = k
        self.both_classes = both_classes

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        s = np.ones(len(y))
        for rows, is_majority in classes(y, minority):
            if is_majority or self.both_classes:
                s[rows] = self.of_class(X[rows], len(y))
        return s

    def of_class(self, points: np.ndarray, n: int) -> np.ndarray:
        k, distinct = isqrt(n) if self.k is None else check_k(self.k), locations(points)
        return expit(-local_outlier_factor(distinct, min(k, max(1, len(distinct) // 2))))
