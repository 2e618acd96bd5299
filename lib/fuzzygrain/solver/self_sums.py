"""A table's kernel matrix with itself, times two vectors, for half the work: the matrix is symmetric."""

import numpy as np

from .._jit import REORDER, compiled
from .._threads import map_blocks
from ..qp.kernels import Kernel
from .tiles import Array, Columns, fill_tile, kernel_sums, load_row, pack, plain


def self_sums(kernel: Kernel, X: Array, coef: Array) -> Array:
    """`kernel(X) @ coef`, without holding the matrix. `coef` has two columns."""
    if kernel.name == "linear":
        return kernel_sums(kernel, X, X, coef)
    X = plain(X)
    columns = pack(kernel, X)
    weights = np.zeros((2, columns.offsets.size))
    weights[:, : len(X)] = coef.T
    shares = 1 if len(X) < 1500 else min(8, len(columns.tiles))

    def work(share: int, _: int) -> Array:
        out = np.zeros_like(weights)
        _upper_triangle(X, columns, weights, share, shares, out)
        return out

    return np.sum(map_blocks(work, shares, 1), axis=0)[:, : len(X)].T


@compiled(fastmath=REORDER)
def _upper_triangle(X: Array, columns: Columns, weights: Array, share: int, shares: int, out: Array) -> None:
    """Every `shares`-th band of rows. A tile right of the diagonal adds to its rows and to its columns."""
    count, features, width = columns.tiles.shape
    rows, values = np.zeros((width, features + 1)), np.empty(4 * width)
    for band in range(share, count, shares):
        start = band * width
        size = min(width, len(X) - start)
        for r in range(size):
            load_row(X, start + r, columns, rows, r)
        for t in range(band, count):
            w0, w1 = weights[0, t * width :], weights[1, t * width :]
            out0, out1 = out[0, t * width :], out[1, t * width :]
            for first in range(0, size, 4):
                fill_tile(rows, first, columns, t, values)
                for r in range(min(4, size - first)):
                    i, row = start + first + r, values[r * width :]
                    a0, a1 = (weights[0, i], weights[1, i]) if t > band else (0.0, 0.0)
                    s0 = s1 = 0.0
                    for j in range(width):
                        s0, s1 = s0 + w0[j] * row[j], s1 + w1[j] * row[j]
                    for j in range(width):
                        out0[j] += a0 * row[j]
                        out1[j] += a1 * row[j]
                    out[0, i] += s0
                    out[1, i] += s1
