"""Kernel values, computed four rows by one tile at a time so that they never leave the CPU cache.

Every kernel here is a function of `a·b + offset(a) + offset(b)`. For the RBF kernel that is the exponent.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._jit import REORDER, compiled
from .._threads import map_blocks
from ..qp.kernels import Kernel
from .scaling import ScaledKernel

Array = NDArray[np.float64]

TILE = 256
_POWER_OF_TWO = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))  # Taylor series
_THREAD_WORK = 40_000_000  # multiplications worth handing to a thread


class Columns(NamedTuple):
    """Rows of a table laid out as the columns of a kernel matrix."""

    tiles: Array  # (tile, feature, column in the tile), padded with zeros
    offsets: Array  # (tile, column in the tile)
    origin: Array  # subtracted from every row, so that ‖a‖² + ‖b‖² − 2a·b does not cancel
    stretch: Array  # then multiplies each feature
    scale: float  # of a·b
    norm_scale: float  # of ‖a‖² in the offsets
    shift: float
    degree: int  # 0 for the RBF kernel
    subtract: bool  # the offsets are so large that they would cancel anyway: square the differences


def pack(kernel: Kernel, X: Array) -> Columns:
    """Lay out the rows of `X` for `fill_tile`."""
    X = plain(X)
    if isinstance(kernel, ScaledKernel):
        origin, stretch = plain(kernel.scaling.low), plain(kernel.scaling.stretch)
    else:
        origin, stretch = np.zeros(X.shape[1]), np.ones(X.shape[1])
    if kernel.name == "rbf":
        return pack_rbf(X, stretch, float(kernel.gamma))
    tiles, offsets = _transpose(X, origin, stretch, 0.0)
    if kernel.name == "linear":
        return Columns(tiles, offsets, origin, stretch, 1.0, 0.0, 0.0, 1, False)
    gamma, coef0, degree = float(kernel.gamma), float(kernel.coef0), int(kernel.degree)
    return Columns(tiles, offsets, origin, stretch, gamma, 0.0, coef0, degree, False)


@compiled
def pack_rbf(X: Array, stretch: Array, gamma: float) -> Columns:
    """`pack` for the RBF kernel, which compiled code can call too."""
    rate, mean = gamma / math.log(2), np.zeros(X.shape[1])
    for i in range(len(X)):
        for k in range(len(mean)):
            mean[k] += X[i, k] / len(X)
    tiles, offsets = _transpose(X, mean, stretch, -rate)
    subtract = False
    for offset in offsets.flat:
        subtract |= offset < -1e4
    return Columns(tiles, offsets, mean, stretch, 1.0 if subtract else 2 * rate, -rate, 0.0, 0, subtract)


@compiled
def repack(c: Columns, X: Array) -> Columns:
    """Some rows of a table, laid out as `c` lays out all of them."""
    tiles, offsets = _transpose(X, c.origin, c.stretch, c.norm_scale)
    return Columns(tiles, offsets, c.origin, c.stretch, c.scale, c.norm_scale, c.shift, c.degree, c.subtract)


def plain(values: ArrayLike) -> Array:
    """The one array type that the loops are compiled for."""
    array = np.ascontiguousarray(values, dtype=np.float64)
    return array if array.flags.writeable else array.copy()


def kernel_sums(kernel: Kernel, A: ArrayLike, B: ArrayLike, coef: ArrayLike) -> Array:
    """`kernel(A, B) @ coef`, without holding the matrix. `coef` may have further axes."""
    coef = np.asarray(coef, dtype=float)
    return Expansion(kernel, plain(B), coef)(A)


class Expansion:
    """The function x ↦ Σ coefᵢ k(x, vectorᵢ), laid out once for many calls."""

    def __init__(self, kernel: Kernel, vectors: Array, coef: Array) -> None:
        self.shape, self.width = coef.shape[1:], vectors.shape[1]
        coef = coef.reshape(len(coef), math.prod(self.shape))
        if kernel.name == "linear" or not len(coef):  # the sum collapses into one vector for each function
            self.columns, self.coef = None, np.einsum("ij,ik->jk", coef, vectors)
        else:
            self.columns = pack(kernel, vectors)
            self.coef = np.zeros((coef.shape[1], self.columns.offsets.size))
            self.coef[:, : len(coef)] = coef.T

    @classmethod
    def of_normals(cls, normals: Array) -> Self:
        """The functions x ↦ w·x, with each w along the last axis."""
        made = cls.__new__(cls)
        made.shape, made.width = normals.shape[:-1], normals.shape[-1]
        made.columns, made.coef = None, normals.reshape(-1, made.width)
        return made

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle may have been mapped read-only, and the loops are not compiled for that."""
        vars(self).update(state, coef=plain(state["coef"]))
        if self.columns is not None:
            self.columns = Columns._make(plain(v) if isinstance(v, np.ndarray) else v for v in self.columns)

    def __call__(self, X: ArrayLike) -> Array:
        X = plain(X)
        if X.ndim != 2 or X.shape[1] != self.width:
            raise ValueError(f"Expected rows of {self.width} values; got shape {X.shape}.")
        if self.columns is None:  # not BLAS, whose rounding depends on the batch
            return np.einsum("ij,kj->ik", X, self.coef).reshape(len(X), *self.shape)
        out = np.zeros((len(X), len(self.coef)))
        columns, coef = self.columns, self.coef
        row_work = columns.offsets.size * (columns.tiles.shape[1] + 16 + len(coef))
        block = max(_THREAD_WORK // row_work // 64, 1) * 64
        map_blocks(lambda start, stop: add_sums(X[start:stop], columns, coef, out[start:stop]), len(X), block)
        return out.reshape(len(X), *self.shape)


@compiled
def _transpose(X: Array, origin: Array, stretch: Array, norm_scale: float) -> tuple[Array, Array]:
    count = -(-len(X) // TILE)
    width = -(-len(X) // (32 * count)) * 32
    tiles, offsets = np.zeros((count, -(-X.shape[1] // 4) * 4, width)), np.zeros((count, width))
    # Sixteen rows at a time: one row's writes are a tile's width apart, and would evict each other.
    for first in range(0, len(X), 16):
        t, start = divmod(first, tiles.shape[2])
        size, norms = min(16, len(X) - first), offsets[t, start:]
        for k in range(X.shape[1]):
            column, shift, factor = tiles[t, k, start:], origin[k], stretch[k]
            for j in range(size):
                column[j] = value = (X[first + j, k] - shift) * factor
                norms[j] += value * value
        for j in range(size):
            norms[j] *= norm_scale
    return tiles, offsets


@compiled(fastmath=REORDER)
def load_row(X: Array, i: int, columns: Columns, rows: Array, r: int) -> None:
    """Put `X[i]` into `rows[r]` as `fill_tile` wants it: scaled, with its offset last."""
    norm = 0.0
    for k in range(X.shape[1]):
        value = (X[i, k] - columns.origin[k]) * columns.stretch[k]
        rows[r, k] = columns.scale * value
        norm += value * value
    rows[r, -1] = columns.norm_scale * norm + columns.shift


@compiled(fastmath={"contract"}, forceinline=True)
def multiply_add(rows: Array, first: int, B: Array, depth: int, start: int, width: int, out: Array) -> None:
    """out += rows[first:first + 4, :depth] @ B[:depth, start:start + width], with `out` flat, row by row.

    `depth` is a multiple of four. Four rows by four features make sixteen multiplications for eight loads.
    """
    a0, a1, a2, a3 = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
    o0, o1, o2, o3 = out[:width], out[width:], out[2 * width :], out[3 * width :]
    for k in range(0, depth, 4):
        p0, p1, p2, p3 = a0[k], a0[k + 1], a0[k + 2], a0[k + 3]
        q0, q1, q2, q3 = a1[k], a1[k + 1], a1[k + 2], a1[k + 3]
        r0, r1, r2, r3 = a2[k], a2[k + 1], a2[k + 2], a2[k + 3]
        s0, s1, s2, s3 = a3[k], a3[k + 1], a3[k + 2], a3[k + 3]
        for j in range(width):
            c = np.uint64(start + j)  # unsigned: no check for a negative index
            b0, b1, b2, b3 = B[k, c], B[k + 1, c], B[k + 2, c], B[k + 3, c]
            o0[j] = o0[j] + p0 * b0 + p1 * b1 + p2 * b2 + p3 * b3
            o1[j] = o1[j] + q0 * b0 + q1 * b1 + q2 * b2 + q3 * b3
            o2[j] = o2[j] + r0 * b0 + r1 * b1 + r2 * b2 + r3 * b3
            o3[j] = o3[j] + s0 * b0 + s1 * b1 + s2 * b2 + s3 * b3


@compiled(fastmath={"contract"}, forceinline=True)
def squared_gaps(
    rows: Array, i: int, B: Array, start: int, width: int, scale: float, out: Array, at: int
) -> None:
    """out[at + j] = scale·‖rows[i] − B[:, start + j]‖², from the differences, so that nothing cancels."""
    for j in range(width):
        out[np.uint64(at + j)] = 0.0
    for k in range(len(B)):
        value = rows[i, k]
        for j in range(width):
            gap = value - B[k, np.uint64(start + j)]
            out[np.uint64(at + j)] += scale * gap * gap


@compiled(fastmath={"contract", "nnan", "nsz"}, forceinline=True)
def power_of_two(x: float) -> float:
    """2ˣ for x ≤ 0, written out because a call to exp would not vectorise."""
    x = min(max(x, -300.0), 0.0)
    whole = np.floor(x + 0.5)
    rest, value = x - whole, 0.0
    for term in _POWER_OF_TWO:
        value = value * rest + term
    exponent = np.float64(whole + (2.0**52 + 1023)).view(np.int64) << 52
    return value * np.int64(exponent).view(np.float64)


@compiled(fastmath={"contract", "nnan", "nsz"})
def fill_tile(rows: Array, first: int, columns: Columns, t: int, out: Array) -> None:
    """The kernel between `rows[first:first + 4]` and tile `t`, into the flat array `out`, row by row."""
    tile, offsets = columns.tiles[t], columns.offsets
    width = tile.shape[1]
    if columns.subtract:
        for i in range(4):
            squared_gaps(rows, first + i, tile, np.int64(0), width, columns.norm_scale, out, i * width)
    else:
        for i in range(4):
            own = rows[first + i, -1]
            for j in range(width):
                out[np.uint64(i * width + j)] = offsets[t, j] + own
        multiply_add(rows, first, tile, len(tile), np.int64(0), width, out)
    if columns.degree == 0:
        for j in range(4 * width):
            out[j] = power_of_two(out[j])
    elif columns.degree > 1:
        for j in range(4 * width):
            out[j] = out[j] ** columns.degree


@compiled(fastmath=REORDER)
def add_sums(X: Array, columns: Columns, coef: Array, out: Array) -> None:
    """out[i, c] += Σⱼ coef[c, j]·k(X[i], column j). `coef` is padded as the columns are."""
    count, features, width = columns.tiles.shape
    rows, values = np.zeros((64, features + 1)), np.empty(4 * width)
    v0, v1, v2, v3 = values[:width], values[width:], values[2 * width :], values[3 * width :]
    for start in range(0, len(X), 64):
        size = min(64, len(X) - start)
        for r in range(size):
            load_row(X, start + r, columns, rows, r)
        for t in range(count):
            for first in range(0, size, 4):
                fill_tile(rows, first, columns, t, values)
                for c in range(len(coef)):
                    weights = coef[c, t * width :]
                    s0 = s1 = s2 = s3 = 0.0
                    for j in range(width):
                        w = weights[j]
                        s0, s1, s2, s3 = s0 + w * v0[j], s1 + w * v1[j], s2 + w * v2[j], s3 + w * v3[j]
                    for i in range(min(4, size - first)):
                        out[start + first + i, c] += (s0, s1, s2, s3)[i]
