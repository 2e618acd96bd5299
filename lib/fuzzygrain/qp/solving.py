"""Handing a problem to cvxpy, and reading its answer safely."""

import warnings
from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_ROWS = 3_000  # an interior-point step needs n² memory and n³ time


def check_size(n: int) -> None:
    """Refuse a table too large for cvxpy. Call this before building its kernel matrix."""
    if n > MAX_ROWS:
        raise ValueError(
            f"The cvxpy formulations take at most {MAX_ROWS:,} rows; got {n:,}. "
            'Use the estimators with solver="auto".'
        )


def solve(problem: cp.Problem) -> float:
    """Solve with Clarabel and return the optimal value, or raise `RuntimeError`.

    cvxpy's default for a QP, OSQP, may stop on an infeasible point. We aim for 12 digits and accept 7.
    Chasing digits that rounding has lost can wreck a good answer, so a failure is retried with fewer.
    """
    names, status = ("tol_gap_abs", "tol_gap_rel", "tol_feas"), ""
    for aim in (1e-12, 1e-10, 1e-8):
        settings: dict[str, Any] = dict.fromkeys(names, aim) | {f"reduced_{name}": 1e-7 for name in names}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")  # that is, between the two
            try:
                problem.solve(solver=cp.CLARABEL, warm_start=False, **settings)
                status = problem.status
            except cp.SolverError:
                status = "numerical trouble; scale the columns, or lower C"
        if status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
            return np.asarray(problem.value).item()
    raise RuntimeError(f"Clarabel found no optimum: {status}.")


def sides(alpha: Array, bound: Array | float) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which coefficients are above zero, and which are below their bound.

    An interior-point method never reaches a bound, so `alpha > 0` would be true of every row.
    """
    near = 1e-6 * np.minimum(bound, alpha.max())
    return (alpha > near) & (near > 0), (alpha < bound - near) & (near > 0)


def check_kkt(residual: float, scale: float) -> None:
    """Raise unless the optimality conditions hold to a small share of `scale`."""
    if not residual <= 1e-5 * scale:
        raise RuntimeError(
            f"Clarabel's answer misses the KKT conditions by {residual:.2g}. Scale the columns, or lower C."
        )
