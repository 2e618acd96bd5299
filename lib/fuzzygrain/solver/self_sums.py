"""A table's kernel matrix with itself, times two vectors, for half the work: the matrix is symmetric."""

import numpy as np

from .._jit import compiled
from .._threads import map_blocks
from ..qp.kernels import Kernel
from ..spatial.vectors import LANES, aligned, load, store
from .sums import add_dots, kernel_sums
from .tiles import BAND, Array, Form, fill, pack


def self_sums(kernel: Kernel, X: Array, coef: Array) -> Array:
    """`kernel(X) @ coef`, without holding the matrix. `coef` has two columns."""
    if kernel.name == "linear":
        return kernel_sums(kernel, X, X, coef)
    tiles, form, _, _ = pack(kernel, X)
    weights = np.zeros((2, len(tiles) * LANES))
    weights[:, : len(X)] = coef.T
    shares = 1 if len(X) < 1500 else min(8, len(tiles) // BAND)

    def work(share: int, _: int) -> Array:
        by_row, by_column = np.zeros(weights.T.shape), np.zeros(weights.shape)
        _upper_triangle(tiles, form, weights, share, shares, by_row, by_column)
        return by_row + by_column.T

    return np.sum(map_blocks(work, shares, 1), axis=0)[: len(X)]


@compiled(fastmath={"contract"})
def _upper_triangle(
    tiles: Array, form: Form, weights: Array, share: int, shares: int, by_row: Array, by_column: Array
) -> None:
    """Every `shares`-th band of rows. Values right of the diagonal add to their rows and to their columns."""
    values, zero = aligned(4 * BAND * LANES).reshape(4, -1), np.int64(0)
    for band in range(share * BAND, len(tiles), shares * BAND):
        for t in range(band, len(tiles), BAND):
            stop, first = min(t + BAND, len(tiles)), t * LANES
            for i in range(band * LANES, min(band + BAND, len(tiles)) * LANES, 4):
                fill(form, tiles, i, tiles, t, stop, values, zero, zero)
                add_dots(values, stop * LANES - first, weights, first, by_row, i, zero)
                for c in range(len(weights) if t > band else 0):
                    p, q, r, s = weights[c, i], weights[c, i + 1], weights[c, i + 2], weights[c, i + 3]
                    for j in range(0, stop * LANES - first, LANES):
                        sums = load(by_column, c, first + j) + p * load(values, 0, j) + q * load(values, 1, j)
                        store(sums + r * load(values, 2, j) + s * load(values, 3, j), by_column, c, first + j)
