"""The weighted SVM and the SVM with unequal margins, each as primal and dual.

`Phi` holds the rows φ(xᵢ): the table itself for a linear kernel, else `feature_map(K)`.
`y` is ±1, and `s` holds the memberships (all 1 gives the plain SVM).
"""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .solving import Array, check_kkt, check_size, sides, solve


@dataclass(frozen=True)
class PrimalPlane:
    """The decision function is `Phi @ w + b`; `xi` holds the slacks."""

    objective: float
    w: Array
    b: float
    xi: Array


@dataclass(frozen=True)
class DualPlane:
    """The decision function is `K @ coef + b`; `support` lists the rows whose `alpha` is above zero."""

    objective: float
    alpha: Array
    b: float
    coef: Array
    support: NDArray[np.intp]


def svm_primal(Phi: ArrayLike, y: ArrayLike, C: float, s: ArrayLike | None = None) -> PrimalPlane:
    """Minimise ½‖w‖² + C Σ sᵢξᵢ subject to yᵢ(w·φᵢ + b) ≥ 1 − ξᵢ and ξᵢ ≥ 0."""
    Phi, y, s = _arrays(Phi, y, s)
    w, b, xi = cp.Variable(Phi.shape[1]), cp.Variable(), cp.Variable(len(y))
    objective = cp.Minimize(cp.sum_squares(w) / 2 + C * s @ xi)
    constraints = [cp.multiply(y, Phi @ w + b) >= 1 - xi, xi >= 0]
    return _primal(cp.Problem(objective, constraints), w, b, xi)


def svm_dual(K: ArrayLike, y: ArrayLike, C: float, s: ArrayLike | None = None) -> DualPlane:
    """Maximise Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ subject to Σαᵢyᵢ = 0 and 0 ≤ αᵢ ≤ C sᵢ."""
    K, y, s = _arrays(K, y, s)
    alpha = cp.Variable(len(y))
    objective = cp.Maximize(cp.sum(alpha) - cp.quad_form(alpha, cp.psd_wrap(np.outer(y, y) * K)) / 2)
    constraints = [y @ alpha == 0, alpha >= 0, alpha <= C * s]
    return _dual(cp.Problem(objective, constraints), alpha, K, y, C * s, lam=1.0)


def unequal_margin_primal(
    Phi: ArrayLike, y: ArrayLike, C: float, s: ArrayLike | None = None, lam: float = 1.0
) -> PrimalPlane:
    """Minimise ‖w‖²/(1 + λ) + C Σ sᵢξᵢ with f ≥ λ − ξ on the class +1 and f ≤ −1 + ξ on the class −1."""
    Phi, y, s = _arrays(Phi, y, s)
    margin = np.where(y > 0, lam, 1.0)
    w, b, xi = cp.Variable(Phi.shape[1]), cp.Variable(), cp.Variable(len(y))
    objective = cp.Minimize(cp.sum_squares(w) / (1 + lam) + C * s @ xi)
    constraints = [cp.multiply(y, Phi @ w + b) >= margin - xi, xi >= 0]
    return _primal(cp.Problem(objective, constraints), w, b, xi)


def unequal_margin_dual(
    K: ArrayLike, y: ArrayLike, C: float, s: ArrayLike | None = None, lam: float = 1.0
) -> DualPlane:
    """Maximise λ Σ₊αᵢ + Σ₋αᵢ − (1 + λ)/4 ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ under the constraints of `svm_dual`."""
    K, y, s = _arrays(K, y, s)
    margin = np.where(y > 0, lam, 1.0)
    alpha = cp.Variable(len(y))
    curvature = cp.quad_form(alpha, cp.psd_wrap(np.outer(y, y) * K))
    objective = cp.Maximize(margin @ alpha - (1 + lam) / 4 * curvature)
    constraints = [y @ alpha == 0, alpha >= 0, alpha <= C * s]
    return _dual(cp.Problem(objective, constraints), alpha, K, y, C * s, lam)


def _arrays(matrix: ArrayLike, y: ArrayLike, s: ArrayLike | None) -> tuple[Array, Array, Array]:
    y = np.asarray(y, dtype=float)
    check_size(len(y))
    if set(y) != {-1.0, 1.0}:
        raise ValueError("y must hold −1 and +1, and nothing else.")
    return np.asarray(matrix, dtype=float), y, np.ones(len(y)) if s is None else np.asarray(s, dtype=float)


def _primal(problem: cp.Problem, w: cp.Variable, b: cp.Variable, xi: cp.Variable) -> PrimalPlane:
    objective = solve(problem)
    return PrimalPlane(objective, np.asarray(w.value), np.asarray(b.value).item(), np.asarray(xi.value))


def _dual(
    problem: cp.Problem, variable: cp.Variable, K: Array, y: Array, bound: Array, lam: float
) -> DualPlane:
    objective = solve(problem)
    alpha = np.clip(np.asarray(variable.value), 0, bound)
    coef = (1 + lam) / 2 * y * alpha
    above_zero, below_bound = sides(alpha, bound)
    on_margin = np.where(y > 0, lam, -1.0) - K @ coef  # the intercept that puts each row on its margin
    if (above_zero & below_bound).any():
        b = float(problem.constraints[0].dual_value)
    else:  # a whole interval of intercepts is optimal: take its midpoint
        at_least = np.where(y > 0, below_bound, above_zero)
        at_most = np.where(y > 0, above_zero, below_bound)
        b = float(on_margin[at_least].max() + on_margin[at_most].min()) / 2
    # Complementary slackness: a row with slack is at its bound, and a row with room to spare is at zero.
    slack = y * (on_margin - b)
    check_kkt(np.where(slack > 0, (bound - alpha) * slack, -alpha * slack).sum(), bound.sum())
    return DualPlane(objective, alpha, b, coef, np.flatnonzero(above_zero))
