"""Support vector data description, the smallest sphere around the rows, as primal and dual."""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .solving import Array, check_kkt, check_size, sides, solve


@dataclass(frozen=True)
class PrimalSphere:
    """`centre` has the coordinates of `Phi`; `xi` holds the slacks."""

    objective: float
    centre: Array
    radius: float
    xi: Array


@dataclass(frozen=True)
class DualSphere:
    """The centre is Σαᵢφ(xᵢ); `support` lists the rows whose `alpha` is above zero."""

    objective: float
    alpha: Array
    radius: float
    support: NDArray[np.intp]


def svdd_primal(Phi: ArrayLike, C: float = 1.0) -> PrimalSphere:
    """Minimise R² + C Σξᵢ subject to ‖φᵢ − a‖² ≤ R² + ξᵢ and ξᵢ ≥ 0."""
    Phi = np.asarray(Phi, dtype=float)
    check_size(len(Phi))
    # With t = R² − ‖a‖² the constraints are linear, so this is a QP and not a cone program.
    a, t, xi = cp.Variable(Phi.shape[1]), cp.Variable(), cp.Variable(len(Phi))
    objective = cp.Minimize(t + cp.sum_squares(a) + C * cp.sum(xi))
    constraints = [(Phi**2).sum(axis=1) - 2 * Phi @ a <= t + xi, xi >= 0]
    value = solve(cp.Problem(objective, constraints))
    centre = np.asarray(a.value)
    radius = np.sqrt(max(np.asarray(t.value).item() + centre @ centre, 0))
    return PrimalSphere(value, centre, float(radius), np.asarray(xi.value))


def svdd_dual(K: ArrayLike, C: float | Array = 1.0) -> DualSphere:
    """Maximise ΣαᵢKᵢᵢ − ΣΣ αᵢαⱼKᵢⱼ subject to Σαᵢ = 1 and 0 ≤ αᵢ ≤ C."""
    K = np.asarray(K, dtype=float)
    check_size(len(K))
    variable = cp.Variable(len(K))
    objective = cp.Maximize(np.diag(K) @ variable - cp.quad_form(variable, cp.psd_wrap(K)))
    constraints = [cp.sum(variable) == 1, variable >= 0, variable <= C]
    value = solve(cp.Problem(objective, constraints))

    alpha = np.clip(np.asarray(variable.value), 0, C)
    above_zero, below_bound = sides(alpha, C)
    squared = np.diag(K) - 2 * K @ alpha + alpha @ K @ alpha  # each row's distance to the centre
    # Rows below their bound are inside. If several radii are optimal, this takes the largest.
    R2 = max(squared[below_bound].max(initial=0), squared[above_zero].min())
    check_kkt(R2 + (C * np.maximum(squared - R2, 0)).sum() - value, 1 + np.diag(K).max())
    return DualSphere(value, alpha, float(np.sqrt(R2)), np.flatnonzero(above_zero))
