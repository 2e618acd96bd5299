"""Memberships built on the distance to the k-th neighbour."""

from __future__ import annotations

from math import isqrt
from typing import Any

import numpy as np
from scipy.special import expit

from .. import qp
from ..density.neighbours import k_distances
from .base import Membership, classes, equal_totals, has_no_shape, imbalance, or_equal, widest_range


class WithinDensity(Membership):
    """FSVM-WD (Kumar et al., 2021): 1 / the k-distance within the class, scaled to equal class totals.

    k=None is the square root of the class's size.
    """

    def __init__(self, *, k: int | None = None) -> None:
        self.k = k

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        s = np.ones(len(y))
        for rows, _ in classes(y, minority):
            own = X[rows]
            within = k_distances(own, isqrt(len(own)) if self.k is None else self.k)
            if within.min() > 0:
                s[rows] = within.min() / within
        return equal_totals(s, y, minority)


class Intuitionistic(Membership):
    """After RIFSVM (Fu et al., 2022). A reconstruction: the formulas for mu and nu are our reading.

    With w and b the k-distances within the row's class and to the other, membership is mu = 2 / (1 + exp(w))
    and non-membership is nu = (1 - mu) w / (w + b). The minority gets mu. The majority gets r times mu if
    nu = 0, 0 if mu <= nu, and (1 - nu) / (2 - mu - nu) otherwise. k=None is the square root of the size of
    the class searched.
    """

    def __init__(self, *, k: int | None = None) -> None:
        self.k = k

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        s, unit = np.ones(len(y)), widest_range(X)
        for rows, is_majority in classes(y, minority):
            own, other = X[rows], X[~rows]
            if not has_no_shape(own):
                w = k_distances(own, self._k(own)) / unit
                score = mu = 2 * expit(-w)
                if is_majority:
                    b = k_distances(own, self._k(other), among=other) / unit
                    nu = (1 - mu) * np.divide(w, w + b, out=np.zeros(len(w)), where=w > 0)
                    score = np.select([nu == 0, mu <= nu], [mu, 0.0], (1 - nu) / (2 - mu - nu))
                s[rows] = or_equal(score)
            s[rows] *= imbalance(rows)
        return s

    def _k(self, points: np.ndarray) -> int:
        return isqrt(len(points)) if self.k is None else self.k
