"""The membership of IFD-FSVM."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import qp
from ..solver.self_sums import self_sums
from .base import Membership, classes, or_equal


class MutualDistance(Membership):
    """IFD-FSVM (Li, Jiang and Li, 2020), with every distance measured in kernel space.

    A row passes if it is no farther from the other class's mean than its own mean is. It then gets its
    distance to its own mean, over the largest such distance among the rows of its class that pass. Every
    other row gets `delta`.
    """

    needs_kernel = True

    def __init__(self, *, delta: float = 0.2) -> None:
        self.delta = delta

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        if not 0 <= self.delta < np.inf:
            raise ValueError(f"delta must be finite and not negative; got {self.delta!r}.")
        assert kernel is not None
        to_own, passes = self.distance_test(X, y, kernel)
        s = np.full(len(y), float(self.delta))
        for rows, _ in classes(y, minority):
            near = rows & passes
            if near.any():
                s[near] = to_own[near] / (to_own[near].max() or 1.0)
            s[rows] = or_equal(s[rows])
        return s

    @staticmethod
    def distance_test(X: np.ndarray, y: np.ndarray, kernel: qp.Kernel) -> tuple[np.ndarray, np.ndarray]:
        """Each row's distance to its own class mean, and whether it passes the test."""
        X, y = np.asarray(X, dtype=float), np.asarray(y)
        own, rows = (y == y[0]).astype(int), np.arange(len(y))
        if kernel.name != "poly":  # these distances ignore the origin, and large values would cancel
            X = X - X.mean(axis=0)
        averaging = np.eye(2)[own] / np.bincount(own)
        row_dot_mean = self_sums(kernel, X, averaging)
        mean_dot_mean = averaging.T @ row_dot_mean
        diagonal = kernel.diagonal(X)
        squared = diagonal[:, None] - 2 * row_dot_mean + np.diag(mean_dot_mean)
        between = np.trace(mean_dot_mean) - 2 * mean_dot_mean[0, 1]
        rounding = 1e-13 * diagonal.max()
        to_own = np.where(squared[rows, own] > rounding, squared[rows, own], 0.0)
        return np.sqrt(to_own), squared[rows, 1 - own] <= between + rounding
