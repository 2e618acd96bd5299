"""The linear SVM solved for w itself, by the method of multipliers with Newton steps.

The dual is the wrong tool for a tall table, whose w has few entries. It is also lost on large values,
where the sum w = Σ βᵢxᵢ cancels to its last digit. Here a step costs one pass over the rows, in any units.

With zᵢ = yᵢ(xᵢ, 1) and θ = (w, b), a row's shortfall is 1 − zᵢ·θ and its *share* is αᵢ over its bound.
Each round rounds off the corner of the hinge, over a band of width 1/stiffness around the last shares,
and minimises that. The slopes of the rounded hinges at the minimum are the next shares.
"""

import numpy as np
from scipy.optimize import brentq

from .._stopping import heed
from .._threads import quiet_blas
from .dual import Solutions, box
from .factor import RIDGE
from .state import measure, state_of
from .tiles import Array

ROUNDS, STEPS = 60, 100  # past these, the gap tells the caller
GROWTH = 5  # of the stiffness, from round to round
STIFFEST = 1e8  # a share carries the rounding of a shortfall, times the stiffness


def solve_primal(X: Array, y: Array, s: Array, Cs: Array, tol: float) -> tuple[Solutions, Array]:
    """The solutions and their w, one row for each of `Cs`. X is centred."""
    Z = np.empty((X.shape[1] + 1, len(X)))
    np.multiply(X.T, y, out=Z[:-1])
    Z[-1] = y
    theta, shares = np.zeros(len(Z)), np.zeros(len(y))
    spread = float(np.einsum("ij,ij,i->", X, X, s)) / len(y)
    rows = []
    with quiet_blas():
        for C in Cs:
            bounds, stiffness = C * s, 1 / max(C * spread, 2.0)
            lo, hi = box(y * bounds)
            for _ in range(ROUNDS):
                heed()
                shares, settled = _minimise(Z, bounds, theta, shares, stiffness, tol)
                beta, g = y * bounds * shares, y * (theta @ Z - 1) - theta[-1]
                least, greatest, noise = measure(state_of(beta, g, lo, hi), len(y), 0.0)
                if converged := settled and greatest - least <= tol:
                    break
                stiffness = min(stiffness * GROWTH, STIFFEST)
            rows.append((beta, least, greatest, noise, converged, theta[:-1].copy()))
    *found, normals = map(np.array, zip(*rows, strict=True))
    return Solutions(*found), normals


def _minimise(
    Z: Array, bounds: Array, theta: Array, shares: Array, stiffness: float, tol: float
) -> tuple[Array, bool]:
    """Move `theta` to the minimum of one round. Returns the next shares, and whether it got there."""
    is_w, curvatures = np.r_[np.ones(len(Z) - 1), 0.0], stiffness * bounds
    raw = shares + stiffness * (1 - theta @ Z)  # the shares, before they are clipped to 0 … 1
    for _ in range(STEPS):
        shares = raw.clip(0, 1)
        gradient = is_w * theta - Z @ (bounds * shares)
        band = np.flatnonzero(raw == shares)
        step = _newton_step(Z.take(band, axis=1), curvatures[band], gradient, curvatures.max())
        drop = (stiffness * step) @ Z
        after = raw - drop
        clipped = after.clip(0, 1)
        # The objective is quadratic, and the step exact, until a row enters or leaves the band.
        exact = ((raw > 0) == (after > 0)).all() and ((raw < 1) == (after < 1)).all()
        if exact or np.abs(drop).max() < 1e-3 * tol * min(stiffness, 1):
            theta += step
            return clipped, True
        moving = np.flatnonzero(clipped != shares)
        rows = (raw[moving], drop[moving], bounds[moving] / stiffness)
        length = _length(float(step @ gradient), float(step[:-1] @ step[:-1]), *rows)
        theta += length * step
        raw -= length * drop
    return raw.clip(0, 1), False


def _newton_step(band: Array, curvatures: Array, gradient: Array, steepest: float) -> Array:
    """The step for the rows in the band, solved with every column in its own unit."""
    band *= np.sqrt(curvatures)
    hessian = band @ band.T + np.diag(np.r_[np.ones(len(band) - 1), 0])
    hessian[-1, -1] = hessian[-1, -1] or 1e-6 * steepest  # with an empty band, b has no curvature
    unit = hessian.diagonal() ** -0.5
    scaled = hessian * np.outer(unit, unit) + RIDGE * np.eye(len(unit))
    return -unit * np.linalg.solve(scaled, unit * gradient)


def _length(slope: float, curvature: float, raw: Array, drop: Array, weights: Array) -> float:
    """How much of a step to take: all of it, or up to where the objective stops falling."""
    pull, start = weights * drop, raw.clip(0, 1)

    def slope_at(length: float) -> float:
        return slope + length * curvature + pull @ (start - (raw - length * drop).clip(0, 1))

    if slope >= 0 or slope_at(1.0) <= 0:
        return 1.0
    return brentq(slope_at, 0, 1, xtol=1e-300, rtol=1e-2, disp=False)
