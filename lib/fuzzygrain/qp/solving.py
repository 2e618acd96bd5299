"""Handing a problem to cvxpy, and reading its answer safely."""

import warnings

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

    We aim for 12 digits and accept 7. cvxpy's default for a QP, OSQP, may stop on an infeasible point.
    """
    aim = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-12)
    accept = {f"reduced_{name}": 1e-7 for name in aim}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # that is, between the two
        try:
            problem.solve(solver=cp.CLARABEL, **aim, **accept)
        except cp.SolverError as error:
            raise RuntimeError("Clarabel found no optimum. Scale the columns, or lower C.") from error
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise RuntimeError(f"Clarabel found no optimum: the problem's status is {problem.status}.")
    return float(problem.value)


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
