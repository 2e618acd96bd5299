"""Memberships that fall with the distance from a centre."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import expit

from .. import qp, solver
from .base import Membership, classes, distances_to, has_no_shape, imbalance, or_equal, widest_range

DELTA = 1e-6  # keeps the farthest row's membership above 0


def linear_decay(d: np.ndarray, unit: float) -> np.ndarray:
    """1 - d / (max d + DELTA), or ones if every row is the farthest."""
    if d.max() - d.min() <= 1e-9 * d.max():
        return np.ones(len(d))
    return 1 - d / (d.max() + DELTA * unit)


class ClassCentre(Membership):
    """FSVM (Lin and Wang, 2002): s = 1 - |x - m| / (R + 1e-6), with m the class mean and R its radius."""

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        s, unit = np.ones(len(y)), min(1.0, widest_range(X))
        for rows, _ in classes(y, minority):
            own = X[rows]
            if not has_no_shape(own):
                s[rows] = linear_decay(distances_to(own.mean(axis=0), own), unit)
        return s


class ClassImbalance(Membership):
    """FSVM-CIL (Batuwita and Palade, 2010): a decaying function of a distance d, times r in the majority.

    Parameters
    ----------
    distance : "own_mean", "overall_mean", or "margin" for |f(x)| of a plain SVM with the same kernel.
    decay : "linear" for 1 - d / (max d + 1e-6), or "exponential" for 2 / (1 + exp(beta d)).
    beta : the steepness of the exponential decay; its authors try 0.1 to 1.
    C : the penalty of that plain SVM.
    """

    def __init__(
        self, *, distance: str = "own_mean", decay: str = "linear", beta: float = 0.5, C: float = 1.0
    ) -> None:
        self.distance = distance
        self.decay = decay
        self.beta = beta
        self.C = C

    @property
    def needs_kernel(self) -> bool:  # type: ignore[override]
        return self.distance == "margin"

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        if self.decay not in ("linear", "exponential"):
            raise ValueError(f"decay must be 'linear' or 'exponential'; got {self.decay!r}.")
        if not (self.beta > 0 and self.C > 0):
            raise ValueError(f"beta and C must be positive; got {self.beta!r} and {self.C!r}.")
        d, s = self._distances(X, y, minority, kernel), np.ones(len(y))
        for rows, _ in classes(y, minority):
            if not has_no_shape(X[rows]):
                linear = self.decay == "linear"
                s[rows] = linear_decay(d[rows], 1.0) if linear else or_equal(2 * expit(-self.beta * d[rows]))
            s[rows] *= imbalance(rows)
        return s

    def _distances(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        is_minority = np.asarray(y == minority)
        if self.distance == "own_mean":
            means = np.stack([X[~is_minority].mean(axis=0), X[is_minority].mean(axis=0)])
            return distances_to(means[is_minority.astype(int)], X) / widest_range(X)
        if self.distance == "overall_mean":
            return distances_to(X.mean(axis=0), X) / widest_range(X)
        if self.distance == "margin":
            assert kernel is not None
            plane = solver.fit_plane(
                X, np.where(is_minority, 1.0, -1.0), np.full(len(y), float(self.C)), kernel
            )
            # Rows on the margin differ only by the solver's tolerance, which must not rank them.
            margin = np.abs(plane.decision(X))
            return np.where(np.abs(margin - 1) < 1e-4, 1.0, margin)
        raise ValueError(f"distance must be 'own_mean', 'overall_mean' or 'margin'; got {self.distance!r}.")
