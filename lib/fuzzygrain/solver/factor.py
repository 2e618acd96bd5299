"""A Cholesky factor that is updated as variables come and go.

The factor R has RᵀR = K_FF + top·11ᵀ + ridge·I over the free variables F. The second term changes
nothing while Σβ is fixed, and lets a linear kernel have one more free variable than columns.
Vectors overlap the triangle's edges. The numbers there are finite, and are never more than multiplied by 0.
"""

from typing import NamedTuple

import numpy as np

from .._jit import compiled
from ..spatial.vectors import LANES, first_lanes, load, padded, spread, store, total, where
from .tiles import Array, Indices, products

RIDGE = 1e-13  # as a share of `top`: just above rounding
ONES, SLOPE, GIVEN, FOUND = range(4)  # the rows of `work`: R⁻ᵀ1, R⁻ᵀg, and the two ends of a solve
CONTRACT = {"contract"}


class Factor(NamedTuple):
    """It outlives blocks and values of C, since it depends on the kernel alone."""

    R: Array  # upper triangular, with the reciprocals of its diagonal on the diagonal
    work: Array
    rows: Indices  # the variable behind each column
    size: Indices  # the number of columns, and the side of the square of R that has been written
    top: float  # the largest diagonal entry of K
    ridge: float  # above the rounding of K, or a negative pivot would grow from row to row


@compiled(forceinline=True)
def side_for(columns: int) -> int:
    """The rows and columns of R that a factor's vectors reach."""
    return padded(columns) + LANES


@compiled(fastmath=CONTRACT, forceinline=True)
def dot(work: Array, a: int, b: int, f: int) -> float:
    sums = spread(0.0)
    for j in range(0, f, LANES):
        sums += where(first_lanes(f - j), load(work, a, j) * load(work, b, j), 0.0)
    return total(sums)


@compiled(fastmath=CONTRACT, forceinline=True)
def forward(R: Array, work: Array, f: int, row: int) -> None:
    """work[row] = R⁻ᵀ work[GIVEN], which is used up. Four rows at a time."""
    for first in range(0, f, 4):
        i, j, k, m = np.uint64(first), np.uint64(first + 1), np.uint64(first + 2), np.uint64(first + 3)
        a = work[GIVEN, i] * R[i, i]
        b = (work[GIVEN, j] - a * R[i, j]) * R[j, j]
        c = (work[GIVEN, k] - a * R[i, k] - b * R[j, k]) * R[k, k]
        d = (work[GIVEN, m] - a * R[i, m] - b * R[j, m] - c * R[k, m]) * R[m, m]
        work[row, i], work[row, j], work[row, k], work[row, m] = a, b, c, d
        for at in range(first + 4 & -LANES, f, LANES):
            rest = load(work, GIVEN, at) - a * load(R, i, at) - b * load(R, j, at)
            store(rest - c * load(R, k, at) - d * load(R, m, at), work, GIVEN, at)


@compiled(fastmath=CONTRACT, forceinline=True)
def backward(R: Array, work: Array, f: int) -> float:
    """work[FOUND] = −R⁻¹ work[SLOPE], four rows at a time. Returns its sum."""
    whole, last = 0.0, padded(f) - LANES
    for at in range(0, f, LANES):
        store(0.0, work, FOUND, at)
    work[SLOPE, f] = work[SLOPE, f + 1] = work[SLOPE, f + 2] = 0.0
    for first in range(f - 1 & -4, -1, -4):
        i, j, k, m = np.uint64(first), np.uint64(first + 1), np.uint64(first + 2), np.uint64(first + 3)
        p = q = r = s = spread(0.0)
        for at in range(last, first + 4 - LANES, -LANES):
            known = load(work, FOUND, at)
            p, q = p + load(R, i, at) * known, q + load(R, j, at) * known
            r, s = r + load(R, k, at) * known, s + load(R, m, at) * known
        d = -(work[SLOPE, m] + total(s)) * R[m, m]
        c = -(work[SLOPE, k] + total(r) + d * R[k, m]) * R[k, k]
        b = -(work[SLOPE, j] + total(q) + d * R[j, m] + c * R[j, k]) * R[j, j]
        a = -(work[SLOPE, i] + total(p) + d * R[i, m] + c * R[i, k] + b * R[i, j]) * R[i, i]
        work[FOUND, i], work[FOUND, j], work[FOUND, k], work[FOUND, m] = a, b, c, d
        whole += a + b + c + d
    return whole


@compiled(forceinline=True)
def _widen(R: Array, size: Indices, f: int) -> None:
    """Give the factor f columns, and clear what its vectors can now reach."""
    old, side = size[1], side_for(f)
    for i in range(side if side > old else 0):
        for j in range(old if i < old else 0, side, LANES):
            store(0.0, R, i, j)
    size[0], size[1] = f, max(old, side)


@compiled(fastmath=CONTRACT)
def append(factor: Factor, Q: Array, j: int, slope: float) -> None:
    """Free variable `j`, whose gradient is `slope`."""
    R, work, rows, size, top, ridge = factor
    f = size[0]
    _widen(R, size, f + 1)
    for i in range(f):
        work[GIVEN, i] = Q[j, np.uint64(rows[i])] + top
    found = np.int64(FOUND)  # as a plain number, or each row would get its own machine code
    forward(R, work, f, found)
    for i in range(f):
        R[i, f] = work[FOUND, i]
    R[f, f] = scale = 1 / np.sqrt(max(Q[j, j] + top - dot(work, found, found, f), 0.0) + ridge)
    work[ONES, f] = (1 - dot(work, found, np.int64(ONES), f)) * scale
    work[SLOPE, f], rows[f] = (slope - dot(work, found, np.int64(SLOPE), f)) * scale, j


@compiled(fastmath=CONTRACT)
def rebuild(factor: Factor, Q: Array, f: int) -> None:
    """Factor the first f of `factor.rows` from nothing, `LANES` rows of R at a time."""
    R, work, rows, size, top, ridge = factor
    _widen(R, size, f)
    stack, zero = R.reshape(1, len(R), -1), np.int64(0)
    for first in range(0, f, LANES):
        last = min(first + LANES, f)
        for i in range(first, first + LANES):
            store(0.0, R, i, padded(f) - LANES)
            for j in range(first, f if i < f else 0):
                R[i, np.uint64(j)] = Q[np.uint64(rows[i]), np.uint64(rows[j])] + top
        for j in range(first, f if first else 0, LANES):
            for i in range(first, last, 4):
                for r, above in enumerate(products(stack, zero, i, stack, zero, j, first)):
                    store(load(R, i + r, j) - above, R, i + r, j)
        for i in range(first, last):
            scale = 0.0
            for j in range(first, f, LANES):
                row = load(R, i, j)
                for k in range(first, i):
                    row -= R[np.uint64(k), np.uint64(i)] * load(R, k, j)
                if j == first:
                    store(row, R, i, j)
                    scale = 1 / np.sqrt(max(R[i, i], 0.0) + ridge)
                store(where(first_lanes(i - j), 0.0, scale * row), R, i, j)
            R[i, i], work[GIVEN, i] = scale, 1.0
    forward(R, work, f, np.int64(ONES))


@compiled(fastmath=CONTRACT)
def drop(factor: Factor, k: int) -> None:
    """Remove column `k`, and rotate its row into the rows below.

    That row is kept √`norm` times too long, so that no rotation waits for the square root of the last.
    """
    R, work, rows, size, _, _ = factor
    f = size[0] = size[0] - 1
    for i in range(k):
        for j in range(k, f, LANES):
            store(load(R, i, j + 1), R, i, j)
    for j in range(k & -LANES, f, LANES):
        store(load(R, k, j + 1), work, GIVEN, j)
    one, slope, norm = work[ONES, k], work[SLOPE, k], 1.0
    for i in range(k, f):
        upper, lower = np.uint64(i), np.uint64(i + 1)
        share = work[GIVEN, upper] * R[lower, lower]
        scale = 1 / np.sqrt(norm * (norm + share * share))
        cos, sin, norm = norm * scale, share * scale, norm + share * share
        for j in range(i + 1 & -LANES, f, LANES):
            below, spare = load(R, lower, j + 1), load(work, GIVEN, j)
            store(cos * below + sin * spare, R, upper, j)
            store(spare - share * below, work, GIVEN, j)
        work[ONES, upper], one = cos * work[ONES, lower] + sin * one, one - share * work[ONES, lower]
        work[SLOPE, upper], slope = cos * work[SLOPE, lower] + sin * slope, slope - share * work[SLOPE, lower]
        R[upper, upper], rows[upper] = cos * R[lower, lower], rows[lower]
