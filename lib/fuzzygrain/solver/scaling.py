"""A kernel that min-max scales its arguments, so that a model's rows stay in the user's own units."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._jit import REORDER, compiled
from ..qp.kernels import Kernel

Array = NDArray[np.float64]


@compiled(fastmath=REORDER - {"nnan"})
def variance(values: Array) -> float:
    """Exactly 0 if the values are equal."""
    total, squares, varies = 0.0, 0.0, False
    for i in range(len(values)):
        total, varies = total + values[i], varies | (values[i] != values[0])
    mean = total / len(values)
    for i in range(len(values)):
        squares += (values[i] - mean) ** 2
    return squares / len(values) if varies else 0.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """x ↦ (x − low)·stretch, column by column."""

    low: Array
    stretch: Array

    @classmethod
    def of(cls, X: Array) -> Self:
        """The scaling that takes each column of X to 0 … 1, and a constant one to 0."""
        low, high = X.min(axis=0), X.max(axis=0)
        with np.errstate(over="ignore"):
            width = high - low
        if not width.max() < np.inf:
            raise ValueError("The values are too large for this kernel. Scale the columns first.")
        rounding = np.maximum(16 * np.spacing(np.abs(high)), 1e-300)  # 0.1 + 0.2 beside 0.3 is constant
        return cls(low, 1 / np.where(width > rounding, width, 1.0))

    def __call__(self, X: ArrayLike) -> Array:
        shifted = np.asarray(X, dtype=float) - self.low
        return np.multiply(shifted, self.stretch, out=shifted)


@dataclass(frozen=True)
class ScaledKernel(Kernel):
    """k(scaling(a), scaling(b)), for an RBF or polynomial k."""

    scaling: Scaling = field(kw_only=True)

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array:
        return super().__call__(self.scaling(A), None if B is None else self.scaling(B))

    def diagonal(self, X: ArrayLike) -> Array:
        return super().diagonal(self.scaling(X) if self.name == "poly" else X)
