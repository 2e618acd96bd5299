"""Kernel values, computed four rows by one tile at a time so that they stay in the processor's registers.

A tile holds `LANES` rows of a table as [feature, row], with each row's *offset* under its features. Every
kernel here is a function of `scale·a·b + offset(a) + offset(b)`. For the RBF kernel that is the exponent.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._jit import compiled
from ..qp.kernels import Kernel
from ..spatial.vectors import (
    LANES,
    ROOMY,
    Vector,
    aligned,
    load,
    padded,
    power_of_two,
    spread,
    squared_gaps,
    store,
)
from .scaling import ScaledKernel

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

BAND = 16  # tiles that stay in the CPU cache while other rows pass them


class Form(NamedTuple):
    """The numbers that define a kernel."""

    scale: float  # of a·b
    norm_scale: float  # of ‖a‖² in an offset
    shift: float  # of an offset
    degree: int  # 0 for the RBF kernel
    subtract: bool  # the offsets are so large that they would cancel: square the differences instead


class Packed(NamedTuple):
    """A table as tiles, and what lays out other rows in the same way."""

    tiles: Array
    form: Form
    origin: Array  # subtracted from every row, so that ‖a‖² + ‖b‖² − 2a·b does not cancel
    stretch: Array  # then multiplies each feature


def plain(values: ArrayLike) -> Array:
    """The one array type that the loops are compiled for."""
    array = np.ascontiguousarray(values, dtype=np.float64)
    return array if array.flags.writeable else array.copy()


def pack(kernel: Kernel, X: Array, fitted: int | None = None) -> Packed:
    """Lay out the rows of X. Only the first `fitted` have a say in how."""
    X = plain(X)
    stretch = plain(kernel.scaling.stretch) if isinstance(kernel, ScaledKernel) else np.ones(X.shape[1])
    if kernel.name == "rbf":
        tiles, form, mean = pack_rbf(X, fitted or len(X), stretch, float(kernel.gamma))
        return Packed(tiles, form, mean, stretch)
    origin = plain(kernel.scaling.low) if isinstance(kernel, ScaledKernel) else np.zeros(X.shape[1])
    form = Form(1.0, 0.0, 0.0, 1, False)
    if kernel.name == "poly":
        form = Form(float(kernel.gamma), 0.0, kernel.coef0 / 2, int(kernel.degree), False)
    return Packed(to_tiles(X, origin, stretch, form), form, origin, stretch)


@compiled
def pack_rbf(X: Array, fitted: int, stretch: Array, gamma: float) -> tuple[Array, Form, Array]:
    """The tiles, form and origin for an RBF kernel."""
    rate, mean = gamma / math.log(2), np.zeros(X.shape[1])
    for i in range(fitted):
        for k in range(len(mean)):
            mean[k] += X[i, k] * (1 / fitted)
    tiles, subtract = to_tiles(X, mean, stretch, Form(2 * rate, -rate, 0.0, 0, False)), False
    for i in range(fitted):
        subtract |= tiles[i // LANES, -1, i % LANES] < -1e4
    return tiles, Form(2 * rate, -rate, 0.0, 0, subtract), mean


@compiled(forceinline=True)
def _empty_tiles(rows: int, depth: int) -> Array:
    return aligned(padded(rows) * depth).reshape(padded(rows) // LANES, depth, LANES)


@compiled(forceinline=True)
def _collect(values: Array, starts: np.ndarray, step: int, depth: int, tiles: Array, t: int) -> None:
    """tiles[t, k, j] = values[starts[j] + k·step]"""
    for k in range(depth):
        for j in range(LANES):
            tiles[t, k, j] = values[starts[j] + np.uint64(k * step)]


@compiled(fastmath={"contract"})
def to_tiles(X: Array, origin: Array, stretch: Array, form: Form) -> Array:
    """The last row fills the last tile."""
    n, depth = X.shape
    values, tiles, starts = X.ravel(), _empty_tiles(n, depth + 1), np.empty(LANES, np.uint64)
    for t in range(len(tiles)):
        for j in range(LANES):
            starts[j] = min(t * LANES + j, n - 1) * depth
        _collect(values, starts, np.int64(1), depth, tiles, t)
        norms = spread(0.0)
        for k in range(depth):
            scaled = (load(tiles, t, k, 0) - origin[k]) * stretch[k]
            store(scaled, tiles, t, k, 0)
            norms += scaled * scaled
        store(spread(form.shift) if form.degree else form.norm_scale * norms, tiles, t, depth, 0)
    return tiles


@compiled
def take(tiles: Array, rows: Indices) -> Array:
    """The tiles of some rows."""
    depth = tiles.shape[1]
    values, out, starts = tiles.ravel(), _empty_tiles(len(rows), depth), np.empty(LANES, np.uint64)
    for t in range(len(out)):
        for j in range(LANES):
            i = rows[min(t * LANES + j, len(rows) - 1)]
            starts[j] = i // LANES * depth * LANES + i % LANES
        _collect(values, starts, np.int64(LANES), depth, out, t)
    return out


@compiled(fastmath={"contract"}, forceinline=True)
def products(A: Array, s: int, i: int, B: Array, t: int, j: int, depth: int) -> tuple[Vector, ...]:
    """`A[s, :depth, i + r] @ B[t, :depth, j : j + LANES]` for r from 0 to 3."""
    a = b = c = d = spread(0.0)
    own = np.uint64(s)  # unsigned: no check for a negative index
    p, q, r, u = np.uint64(i), np.uint64(i + 1), np.uint64(i + 2), np.uint64(i + 3)
    for k in range(depth):
        values = load(B, t, k, j)
        a, b = a + A[own, k, p] * values, b + A[own, k, q] * values
        if ROOMY:
            c, d = c + A[own, k, r] * values, d + A[own, k, u] * values
    for k in range(0 if ROOMY else depth):
        values = load(B, t, k, j)
        c, d = c + A[own, k, r] * values, d + A[own, k, u] * values
    return a, b, c, d


@compiled(forceinline=True)
def _power(base: Vector, degree: int) -> Vector:
    result = spread(1.0)
    while degree:
        result, base, degree = result * base if degree & 1 else result, base * base, degree >> 1
    return result


@compiled(fastmath={"contract"})
def fill(
    form: Form, A: Array, first: int, B: Array, start: int, stop: int, out: Array, row: int, column: int
) -> None:
    """Write the kernel of A's four rows from `first` with `B[start:stop]`, from `out[row, column]` on.

    `first` is a multiple of four.
    """
    s, i, depth, degree = first // LANES, first % LANES, A.shape[1] - 1, form.degree
    for t in range(start, stop):
        j = column + (t - start) * LANES
        if form.subtract:
            for r in range(4):
                gaps = squared_gaps(A, s, i + r, B, t, np.int64(0), depth)
                store(power_of_two(form.norm_scale * gaps), out, row + r, j)
            continue
        a, b, c, d = products(A, s, i, B, t, np.int64(0), depth)
        offsets, scale = load(B, t, depth, 0), form.scale
        a, b = scale * a + (offsets + A[s, depth, i]), scale * b + (offsets + A[s, depth, i + 1])
        c, d = scale * c + (offsets + A[s, depth, i + 2]), scale * d + (offsets + A[s, depth, i + 3])
        if degree == 0:
            a, b, c, d = power_of_two(a), power_of_two(b), power_of_two(c), power_of_two(d)
        elif degree > 1:
            a, b, c, d = _power(a, degree), _power(b, degree), _power(c, degree), _power(d, degree)
        store(a, out, row, j)
        store(b, out, row + 1, j)
        store(c, out, row + 2, j)
        store(d, out, row + 3, j)
