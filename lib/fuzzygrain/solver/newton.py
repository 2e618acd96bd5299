"""Exact steps on the free variables: an active-set method on an updated Cholesky factor.

SMO crawls when C is large and the kernel is wide. These steps do not mind conditioning.
The factor R has RᵀR = K_FF + top·11ᵀ + ridge·I over the free variables F. The second term changes
nothing while Σβ is fixed, and lets a linear kernel have one more free variable than columns.
"""

from typing import NamedTuple

import numpy as np

from .._jit import REORDER, compiled
from .smo import FAR, Indices, extremes, worst
from .tiles import Array, multiply_add

RIDGE = 1e-13  # as a share of `top`: just above rounding


class Factor(NamedTuple):
    """It outlives blocks and values of C, since it depends on the kernel alone."""

    R: Array  # upper triangular, with the reciprocals of its diagonal on the diagonal
    ones: Array  # R⁻ᵀ1
    slope: Array  # R⁻ᵀg
    rows: Indices  # the row of the table behind each column
    size: Indices  # one number
    top: float  # the largest diagonal entry of K


@compiled(fastmath=REORDER, forceinline=True)
def _forward(R: Array, f: int, x: Array) -> None:
    """Replace x by R⁻ᵀx, four rows at a time."""
    end, whole = np.uint64(f), f - f % 4
    for i in range(0, whole, 4):
        a = x[i] * R[i, i]
        b = (x[i + 1] - a * R[i, i + 1]) * R[i + 1, i + 1]
        c = (x[i + 2] - a * R[i, i + 2] - b * R[i + 1, i + 2]) * R[i + 2, i + 2]
        d = (x[i + 3] - a * R[i, i + 3] - b * R[i + 1, i + 3] - c * R[i + 2, i + 3]) * R[i + 3, i + 3]
        x[i], x[i + 1], x[i + 2], x[i + 3] = a, b, c, d
        for j in range(np.uint64(i + 4), end):  # unsigned: no check for negative indices
            x[j] -= a * R[i, j] + b * R[i + 1, j] + c * R[i + 2, j] + d * R[i + 3, j]
    for i in range(whole, f):
        for k in range(whole, i):
            x[i] -= x[k] * R[k, i]
        x[i] *= R[i, i]


@compiled(fastmath=REORDER, forceinline=True)
def _backward(R: Array, f: int, x: Array, out: Array) -> None:
    """out = −R⁻¹x, four rows at a time."""
    end, whole = np.uint64(f), f - f % 4
    for i in range(f - 1, whole - 1, -1):
        value = x[i]
        for k in range(i + 1, f):
            value += R[i, k] * out[k]
        out[i] = -value * R[i, i]
    for i in range(whole - 4, -1, -4):
        a, b, c, d = x[i], x[i + 1], x[i + 2], x[i + 3]
        for j in range(np.uint64(i + 4), end):
            v = out[j]
            a, b, c, d = a + R[i, j] * v, b + R[i + 1, j] * v, c + R[i + 2, j] * v, d + R[i + 3, j] * v
        d = -d * R[i + 3, i + 3]
        c = -(c + d * R[i + 2, i + 3]) * R[i + 2, i + 2]
        b = -(b + d * R[i + 1, i + 3] + c * R[i + 1, i + 2]) * R[i + 1, i + 1]
        a = -(a + d * R[i, i + 3] + c * R[i, i + 2] + b * R[i, i + 1]) * R[i, i]
        out[i], out[i + 1], out[i + 2], out[i + 3] = a, b, c, d


@compiled(fastmath=REORDER)
def _append(factor: Factor, Q: Array, block: Indices, place: Indices, j: int, slope: float, x: Array) -> None:
    """Free variable `j` of the block, whose gradient is `slope`."""
    R, f, top = factor.R, factor.size[0], factor.top
    for i in range(f):
        x[i] = Q[j, place[factor.rows[i]]] + top
    _forward(R, f, x)
    pivot, one = Q[j, j] + top, 1.0
    for i in range(f):
        pivot -= x[i] * x[i]
        one -= x[i] * factor.ones[i]
        slope -= x[i] * factor.slope[i]
    for i in range(f):
        R[i, f] = x[i]
    R[f, f] = 1 / np.sqrt(max(pivot, 0.0) + RIDGE * top)
    factor.ones[f], factor.slope[f], factor.rows[f] = one * R[f, f], slope * R[f, f], block[j]
    factor.size[0] = f + 1


@compiled(fastmath=REORDER)
def _rebuild(factor: Factor, Q: Array, block: Indices, free: Indices) -> None:
    """Factor the variables `free` of the block from nothing, four rows of R at a time."""
    R, f, top = factor.R, len(free), factor.top
    above, panel = np.zeros((4, f)), np.zeros(4 * f)
    for i in range(0, f, 4):
        width, height = f - i, min(4, f - i)
        for r in range(height):
            for k in range(i):
                above[r, k] = -R[k, i + r]
            for j in range(width):
                panel[r * width + j] = Q[free[i + r], free[i + j]] + top
        multiply_add(above, np.int64(0), R, i, i, width, panel)
        for r in range(height):
            row, target = panel[r * width :], R[i + r, i:]
            for k in range(r):
                earlier = R[i + k, i:]
                for j in range(np.uint64(r), np.uint64(width)):
                    row[j] -= earlier[r] * earlier[j]
            scale = 1 / np.sqrt(max(row[r], 0.0) + RIDGE * top)
            for j in range(width):
                target[j] = scale * row[j]
            target[r], factor.rows[i + r], factor.ones[i + r] = scale, block[free[i + r]], 1.0
    factor.size[0] = f
    _forward(R, f, factor.ones)


@compiled(fastmath=REORDER)
def _drop(factor: Factor, k: int, x: Array) -> None:
    """Remove column `k`, and rotate its row into the rows below."""
    R, f = factor.R, factor.size[0] - 1
    end, next_ = np.uint64(f), np.uint64(1)
    for i in range(k):
        for j in range(np.uint64(k), end):
            R[i, j] = R[i, j + next_]
    for j in range(np.uint64(k), end):
        x[j] = R[k, j + next_]
    one, slope = factor.ones[k], factor.slope[k]
    for i in range(k, f):
        diagonal = 1 / R[i + 1, i + 1]
        R[i, i] = 1 / np.sqrt(diagonal * diagonal + x[i] * x[i])
        cos, sin = diagonal * R[i, i], x[i] * R[i, i]
        upper, lower = R[i], R[i + 1]
        for j in range(np.uint64(i + 1), end):
            below, spare = lower[j + next_], x[j]
            upper[j], x[j] = cos * below + sin * spare, cos * spare - sin * below
        below = factor.ones[i + 1]
        factor.ones[i], one = cos * below + sin * one, cos * one - sin * below
        below = factor.slope[i + 1]
        factor.slope[i], slope = cos * below + sin * slope, cos * slope - sin * below
        factor.rows[i] = factor.rows[i + 1]
    factor.size[0] = f


@compiled(fastmath=REORDER)
def add_rows(Q: Array, rows: Indices, weights: Array, count: int, g: Array) -> None:
    """g += Σ weights[k]·Q[rows[k]] over the first `count` entries."""
    whole = count - count % 4
    for k in range(0, whole, 4):
        a, b, c, d = Q[rows[k]], Q[rows[k + 1]], Q[rows[k + 2]], Q[rows[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for j in range(len(g)):
            g[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for k in range(whole, count):
        a, p = Q[rows[k]], weights[k]
        for j in range(len(g)):
            g[j] += p * a[j]


@compiled
def step_cost(f: int) -> float:
    """Roughly the nanoseconds that one pass over a factor of `f` columns takes."""
    return 30 + 6 * f + 0.07 * f * f


@compiled(fastmath=REORDER)
def align(
    factor: Factor, Q: Array, block: Indices, place: Indices, beta: Array, lo: Array, hi: Array, budget: float
) -> float:
    """Make the factor match the free variables if that costs no more than `budget`. Returns the cost."""
    q, f = len(beta), factor.size[0]
    free, count, kept = np.empty(q, np.int64), 0, 0
    for j in range(q):
        free[count] = j
        count += (lo[j] < beta[j]) & (beta[j] < hi[j])
    known = np.zeros(q, np.bool_)
    for i in range(f):
        j = place[factor.rows[i]]
        if j >= 0 and lo[j] < beta[j] < hi[j]:
            known[j], kept = True, kept + 1
    mend = (2 * (f - kept) + count - kept) * step_cost(count)
    rebuild = count * (30 + count * (1 + 0.012 * count))
    possible = count < len(factor.rows) and factor.top > 1e-100  # a kernel of zeros would overflow the steps
    cost = min(mend, rebuild) + 2 * step_cost(count) if possible else FAR
    if cost <= budget and rebuild < mend:
        _rebuild(factor, Q, block, free[:count])
    elif cost <= budget:
        x = np.empty(max(f, count))
        for i in range(f - 1, -1, -1):
            j = place[factor.rows[i]]
            if j < 0 or not known[j]:
                _drop(factor, i, x)
        for j in free[:count]:
            if not known[j]:
                _append(factor, Q, block, place, j, 0.0, x)
    return cost


@compiled(fastmath=REORDER)
def newton(
    factor: Factor,
    Q: Array,
    block: Indices,
    place: Indices,
    beta: Array,
    g: Array,
    lo: Array,
    hi: Array,
    tol: float,
    budget: float,
) -> float:
    """Step to the optimum over the free variables, free the worst other one, and repeat. Returns the cost."""
    R, ones, slope, q = factor.R, factor.ones, factor.slope, len(g)
    seen, d, weights = beta.copy(), np.empty(q), np.empty(q)  # g is the gradient at `seen`
    at, moved = np.empty(q, np.int64), np.empty(q, np.int64)
    spent, stale, level = 0.0, True, 0.0  # `slope` is measured from `level`, to keep its digits
    while True:
        f = factor.size[0]
        if stale and f:
            level = g[place[factor.rows[0]]]
            for i in range(f):
                slope[i] = g[place[factor.rows[i]]] - level
            _forward(R, f, slope)
        count = np.int64(0)
        while True:
            f = factor.size[0]
            spent += step_cost(f)
            for i in range(f):
                at[i] = place[factor.rows[i]]
            if f < 2:
                break
            along = norm = total = 0.0
            for i in range(f):
                along, norm = along + ones[i] * slope[i], norm + ones[i] * ones[i]
            for i in range(f):
                slope[i] -= along / norm * ones[i]
            _backward(R, f, slope, d)
            for i in range(f):
                total += d[i]
            length, blocker = 1.0, np.int64(-1)
            for i in range(f):
                d[i] -= total / f  # Σβ must not drift
                room = (hi[at[i]] if d[i] > 0 else lo[at[i]]) - beta[at[i]]
                if abs(room) < length * abs(d[i]):
                    length, blocker = room / d[i], np.int64(i)
            for i in range(f):
                j = at[i]
                beta[j] = min(max(beta[j] + length * d[i], lo[j]), hi[j])
                slope[i] *= 1 - length
            if blocker < 0:
                break
            j = moved[count] = at[blocker]
            beta[j], count = hi[j] if d[blocker] > 0 else lo[j], count + 1
            _drop(factor, blocker, d)
            spent += 2 * step_cost(f)
        for i in range(f):
            moved[count + i] = at[i]
        for i in range(count + f):
            j = moved[i]
            weights[i], seen[j] = beta[j] - seen[j], beta[j]
        add_rows(Q, moved, weights, count + f, g)
        spent += 100 + q * (0.5 + 0.1 * (count + f)) + step_cost(f)

        least, greatest = extremes(beta, g, lo, hi, 0.0)
        if greatest - least <= tol or spent > budget or f == len(factor.rows):
            return spent
        level = g[at[0]] if f else greatest
        j = worst(beta, g, lo, hi, level)
        stale = False
        for i in range(f):
            stale |= at[i] == j  # the ridge or rounding left the free variables uneven
            slope[i] = 0.0
        if not stale:
            _append(factor, Q, block, place, j, g[j] - level, d)
