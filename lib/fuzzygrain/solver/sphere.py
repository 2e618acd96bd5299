"""SVDD on the shared dual: β = α, p = ½ diag K, 0 ≤ α ≤ C, Σα = 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import qp
from .._jit import compiled
from ..qp.kernels import Kernel
from .dual import Dual
from .plane import check_backend, origin_for, warn_unless_converged
from .state import BETA, HI, G, P, measure
from .sums import Expansion, Linear, expansion
from .tiles import Array, plain

SURFACE = 1e-11  # a row this near the surface, as a share of the largest k(x, x), is inside


@dataclass(frozen=True)
class Sphere:
    """The sphere in feature space with centre Σ alphaᵢ φ(vectorᵢ)."""

    kernel: Kernel
    support: NDArray[np.intp]
    alpha: Array
    vectors: Array
    radius: float
    limit: float  # the largest squared distance that is inside: radius², and room for rounding
    centre_norm: float  # ‖centre‖², seen from `origin`
    origin: Array

    @cached_property
    def _products(self) -> Expansion | Linear:
        return expansion(self.kernel, self.vectors - self.origin, self.alpha)

    def squared_distances(self, X: ArrayLike) -> Array:
        """‖φ(x) − centre‖² for each row."""
        X = np.asarray(X, dtype=float) - self.origin
        return np.maximum(self.kernel.diagonal(X) - 2 * self._products(X) + self.centre_norm, 0)

    def contains(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row is inside the sphere or on its surface."""
        return self.squared_distances(X) <= self.limit


def fit_sphere(
    X: ArrayLike, kernel: Kernel, C: float | Array = 1.0, tol: float = 1e-6, backend: str = "auto"
) -> Sphere:
    """The SVDD of the rows of `X`. `C` is one bound or a bound per row, and they must sum to at least 1.

    `tol` is relative to the spread of the rows' squared distances from the centre.
    """
    X = plain(X)
    n = len(X)
    check_backend(backend, n)
    bounds = np.full(n, C, dtype=float)
    if not bounds.sum() >= 1 - 1e-12:
        raise ValueError(f"With {n} rows the smallest feasible C is 1/{n} = {1 / n:.6g}.")
    origin = origin_for(kernel, X)
    dual = Dual(X - origin, kernel)
    p = dual.diagonal / 2
    if backend == "cvxpy":
        answer = qp.svdd_dual(kernel(dual.X), bounds)
        alpha = np.zeros(n)
        alpha[answer.support] = answer.alpha[answer.support] / answer.alpha[answer.support].sum()
        state = dual.start(p, 0, bounds, alpha)
        # Interior points stop short of their bounds.
        state[HI, :n] = np.where(alpha >= bounds * (1 - 1e-6), alpha, bounds)
    else:
        state = dual.start(p, 0, bounds, _far_rows_first(X, bounds))
        warn_unless_converged(dual.solve(state, tol * np.ptp(state[G, :n])))
    centre_norm, squared_radius = centre_and_radius(state, n, dual.top)
    support = np.flatnonzero(state[BETA])
    limit = squared_radius + SURFACE * dual.top
    return Sphere(
        kernel, support, state[BETA, support], X[support], squared_radius**0.5, limit, centre_norm, origin
    )


@compiled
def centre_and_radius(state: Array, n: int, top: float) -> tuple[float, float]:
    """‖centre‖² and radius² of a solved dual. Where several radii are optimal, this is the largest."""
    centre_norm = 0.0
    for j in range(n):
        centre_norm += state[BETA, j] * (state[G, j] + state[P, j])
    # A row's squared distance is ‖centre‖² − 2g, and every row below its bound is inside.
    least, greatest, _ = measure(state, n, top)
    return centre_norm, max(centre_norm - 2 * min(least, greatest), 0.0)


def _far_rows_first(X: Array, bounds: Array) -> Array:
    """A feasible α that fills the bounds of the outermost rows: most of them will stay there."""
    offsets = X - X.mean(axis=0)
    order = np.argsort(-np.einsum("ij,ij->i", offsets, offsets), kind="stable")
    left = 1 - (np.cumsum(bounds[order]) - bounds[order])
    alpha = np.empty(len(X))
    alpha[order] = np.where(
        left >= bounds[order] * (1 - 1e-9), bounds[order], np.where(left > 1e-12, left, 0)
    )
    return alpha
