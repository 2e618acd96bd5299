"""Sums of kernel values times coefficients, without holding the kernel matrix."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._jit import compiled
from .._threads import map_blocks
from ..qp.kernels import Kernel
from ..spatial.vectors import LANES, aligned, load, spread, total
from .tiles import BAND, Array, Indices, Packed, fill, pack, plain, to_tiles

_THREAD_WORK = 40_000_000  # multiplications worth handing to a thread


def kernel_sums(kernel: Kernel, A: ArrayLike, B: ArrayLike, coef: ArrayLike) -> Array:
    """`kernel(A, B) @ coef`. `coef` may have further axes."""
    return expansion(kernel, plain(B), np.asarray(coef, dtype=float))(A)


def expansion(kernel: Kernel, vectors: Array, coef: Array) -> "Linear | Expansion":
    """The function x ↦ Σ coefᵢ k(x, vectorᵢ), laid out once for many calls."""
    if kernel.name == "linear" or not len(coef):
        return Linear(np.einsum("i...,ik->...k", coef, vectors))
    return Expansion(kernel, vectors, coef)


class Linear:
    """The functions x ↦ w·x, with each w along the last axis of `normals`."""

    def __init__(self, normals: Array) -> None:
        self.shape, self.normals = normals.shape[:-1], normals.reshape(-1, normals.shape[-1])

    def __call__(self, X: ArrayLike) -> Array:
        X = _rows(X, self.normals.shape[1])
        # Not BLAS, whose rounding depends on the batch.
        return np.einsum("ij,kj->ik", X, self.normals).reshape(len(X), *self.shape)


class Expansion:
    """See `expansion`. With `groups` numbered below `count`, a further axis holds each group's own sum."""

    def __init__(
        self, kernel: Kernel, vectors: Array, coef: Array, groups: Indices | None = None, count: int = 1
    ) -> None:
        self.shape, flat = coef.shape[1:], coef.reshape(len(coef), -1)
        self.ends = np.array([0, -(-len(coef) // LANES)])  # of each group's tiles
        if groups is not None:  # fill up each group's last tile with the first vector, times 0
            sizes = np.bincount(groups, minlength=count)
            fillers = np.arange(count).repeat(-sizes % LANES)
            order = np.concatenate([groups, fillers]).argsort(kind="stable")
            real = order < len(coef)
            vectors, flat = vectors[order * real], flat[order * real] * real[:, None]
            self.shape, self.ends = (count, *self.shape), np.r_[0, np.cumsum(-(-sizes // LANES))]
        self.packed = pack(kernel, vectors)
        self.coef = np.zeros((flat.shape[1], len(self.packed.tiles) * LANES))
        self.coef[:, : len(flat)] = flat.T

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle may have been mapped read-only, and the loops are not compiled for that."""
        packed = Packed._make(plain(v) if isinstance(v, np.ndarray) else v for v in state["packed"])
        vars(self).update(state, coef=plain(state["coef"]), packed=packed, ends=state["ends"].copy())

    def __call__(self, X: ArrayLike) -> Array:
        X, packed, ends, coef = _rows(X, len(self.packed.origin)), self.packed, self.ends, self.coef
        out = np.zeros((len(X), math.prod(self.shape)))
        block = max(_THREAD_WORK // (coef.shape[1] * (X.shape[1] + 16 + len(coef))) // 64, 1) * 64
        map_blocks(lambda a, b: _add_sums(X[a:b], packed, ends, coef, out[a:b]), len(X), block)
        return out.reshape(len(X), *self.shape)


def _rows(X: ArrayLike, width: int) -> Array:
    X = plain(X)
    if X.ndim != 2 or X.shape[1] != width:
        raise ValueError(f"Expected rows of {width} values; got shape {X.shape}.")
    return X


@compiled(fastmath={"contract"}, forceinline=True)
def add_dots(values: Array, width: int, coef: Array, column: int, out: Array, row: int, first: int) -> None:
    """out[row + r, first + c] += values[r, :width] @ coef[c, column:], for each r that `out` has."""
    for k in range(len(coef)):
        a = b = c = d = spread(0.0)
        for j in range(0, width, LANES):
            weights = load(coef, k, column + j)
            a, b = a + weights * load(values, 0, j), b + weights * load(values, 1, j)
            c, d = c + weights * load(values, 2, j), d + weights * load(values, 3, j)
        sums = total(a), total(b), total(c), total(d)
        for r in range(min(4, len(out) - row)):
            out[row + r, first + k] += sums[r]


@compiled
def _add_sums(X: Array, packed: Packed, ends: Indices, coef: Array, out: Array) -> None:
    """Add Σⱼ coef[c, j]·k(X[i], packed row j) to out[i], for group after group of tiles."""
    tiles, form, origin, stretch = packed
    values, zero = aligned(4 * BAND * LANES).reshape(4, -1), np.int64(0)
    for start in range(0, len(X), 64):
        rows = to_tiles(X[start : start + 64], origin, stretch, form)
        for group in range(len(ends) - 1):
            for t in range(ends[group], ends[group + 1], BAND):
                stop = min(t + BAND, ends[group + 1])
                for i in range(0, min(64, len(X) - start), 4):
                    fill(form, rows, i, tiles, t, stop, values, zero, zero)
                    add_dots(values, (stop - t) * LANES, coef, t * LANES, out, start + i, group * len(coef))
