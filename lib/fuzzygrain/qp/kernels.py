"""The three kernels, by their definitions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

KERNELS = ("linear", "poly", "rbf")


@dataclass(frozen=True)
class Kernel:
    """`"linear"` is a·b, `"poly"` is (γ a·b + coef0)^degree and `"rbf"` is exp(−γ‖a − b‖²)."""

    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS)}; got {self.name!r}.")
        if not 0 < self.gamma < np.inf:
            raise ValueError(f"gamma must be a positive number; got {self.gamma!r}.")
        if self.name == "poly" and not (self.degree >= 1 and self.degree % 1 == 0 and self.coef0 >= 0):
            raise ValueError(
                "A polynomial kernel is an inner product only for a whole degree of at least 1 and "
                f"coef0 >= 0; got degree={self.degree!r}, coef0={self.coef0!r}."
            )

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> NDArray[np.float64]:
        """The matrix of k(a, b) over the rows of `A` and `B` (by default `A` again)."""
        A = np.asarray(A, dtype=float)
        B = A if B is None else np.asarray(B, dtype=float)
        if self.name == "rbf":
            return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))
        return self._of_products(A @ B.T)

    def diagonal(self, X: ArrayLike) -> NDArray[np.float64]:
        """k(x, x) for each row."""
        X = np.asarray(X, dtype=float)
        return np.ones(len(X)) if self.name == "rbf" else self._of_products(np.einsum("ij,ij->i", X, X))

    def _of_products(self, products: NDArray[np.float64]) -> NDArray[np.float64]:
        return products if self.name == "linear" else (self.gamma * products + self.coef0) ** self.degree


def feature_map(K: ArrayLike) -> NDArray[np.float64]:
    """Rows φ(xᵢ) with φ(xᵢ)·φ(xⱼ) = Kᵢⱼ, so that a primal problem can be solved for any kernel."""
    values, vectors = np.linalg.eigh(np.asarray(K, dtype=float))
    real = values >= np.finfo(float).eps * values[-1]  # the rest is rounding
    return vectors[:, real] * np.sqrt(values[real])
