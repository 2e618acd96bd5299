"""A membership that tells rows inside their class's sphere from rows outside it."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import qp, solver
from .base import Membership, classes, has_no_shape, widest_range


class SphereDistance(Membership):
    """After FSVM-SVDD (Liu et al., 2020). A reconstruction: the constants are our reading.

    Each class gets an SVDD sphere that leaves out at most a share `nu` of its rows. h is the distance to the
    plane through the class mean that faces the other class's mean, over its largest value inside the sphere.
    Rows inside get 0.4 + 0.6 h, and rows outside get 0.4 exp(-h).
    """

    def __init__(self, *, nu: float = 0.1) -> None:
        self.nu = nu

    def weights(self, X: np.ndarray, y: np.ndarray, minority: Any, kernel: qp.Kernel | None) -> np.ndarray:
        if not 0 < self.nu < 1:
            raise ValueError(f"nu must lie between 0 and 1; got {self.nu!r}.")
        X, s = (X - X.mean(axis=0)) / widest_range(X), np.ones(len(y))
        for rows, _ in classes(y, minority):
            own = X[rows]
            if has_no_shape(own):
                continue
            mean = own.mean(axis=0)
            own -= mean
            sphere = solver.fit_sphere(own, qp.Kernel("linear"), C=min(1.0, 1 / (self.nu * len(own))))
            inside = sphere.contains(own)
            h = np.abs(own @ (X[~rows].mean(axis=0) - mean))
            largest = h[inside].max(initial=0.0)
            h = h / largest if largest > 1e-12 else np.zeros(len(h))  # equal means define no plane
            s[rows] = np.where(inside, 0.4 + 0.6 * h, 0.4 * np.exp(-h))
        return s
