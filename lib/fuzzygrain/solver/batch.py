"""Many small duals in one compiled call. Setting one up in Python would take longer than solving it."""

import numpy as np

from .._jit import compiled
from .._stopping import heed
from .._threads import map_blocks
from .dual import SINGLE_FIT_ROWS, SLICE, Dual, Solutions, blurred, box
from .newton import Factor
from .path import KernelRows, State, walk
from .smo import Indices
from .tiles import Array, Columns, pack, repack

BLOCK_VALUES = 4_000_000  # kernel values in the problems of one call, past which Ctrl-C would be kept waiting


def solve_planes(
    dual: Dual, rows: Indices, starts: Indices, y: Array, s: Array, Cs: Array, tol: float
) -> Solutions:
    """The SVMs whose rows of the table are `rows[starts[k]:starts[k + 1]]`, with y and s laid out alike.

    `beta` is [C, entry] and the rest [problem, C]. Those that are large or hard are left unconverged.
    """
    count, columns = len(starts) - 1, pack(dual.kernel, dual.X)
    state = State(np.zeros(len(y)), -y, *box(Cs[0] * s * y), dual.diagonal[rows])
    betas, reports = np.empty((len(Cs), len(y))), np.full((count, len(Cs), 3), np.inf)

    def work(a: int, b: int) -> None:
        heed()
        _walk_each(
            dual.X, columns, rows, starts[a : b + 1], state, y, Cs[1:] / Cs[:-1], tol, betas, reports[a:b]
        )

    block = int(BLOCK_VALUES / (len(y) / count) ** 2)
    map_blocks(work, count, max(1, min(block, -(-count // 8))))
    least, greatest, noise = reports.transpose(2, 0, 1)
    return Solutions(betas, least, greatest, ~blurred(noise, tol))


@compiled
def _walk_each(
    X: Array,
    columns: Columns,
    rows: Indices,
    starts: Indices,
    state: State,
    p: Array,
    ratios: Array,
    tol: float,
    betas: Array,
    reports: Array,
) -> None:
    memory = memory_for(starts)
    for k in range(len(reports)):
        own = slice(starts[k], starts[k + 1])
        n = own.stop - own.start
        if n > SINGLE_FIT_ROWS:
            continue
        part, found = np.empty((n, X.shape[1])), np.empty((len(betas), n))
        for i, row in enumerate(rows[own]):
            for j in range(X.shape[1]):
                part[i, j] = X[row, j]
        mine = State(state.beta[own], state.g[own], state.lo[own], state.hi[own], state.diagonal[own])
        kernel_rows, factor = set_up(part, repack(columns, part), mine, memory)
        if walk(kernel_rows, factor, mine, p[own], ratios, tol, SLICE, found, reports[k]) < len(found):
            return
        for c in range(len(found)):
            for i in range(n):
                betas[c, own.start + i] = found[c, i]


@compiled
def memory_for(starts: Indices) -> Array:
    """Room for the kernel rows, block and factor of any one problem that is small enough."""
    n = 0
    for k in range(len(starts) - 1):
        size = starts[k + 1] - starts[k]
        n = max(n, size) if size <= SINGLE_FIT_ROWS else n
    return np.empty((3, (n + 1) * (n + n // 8 + 32)))


@compiled
def set_up(X: Array, columns: Columns, state: State, memory: Array) -> tuple[KernelRows, Factor]:
    """No kernel rows and an empty factor, in `memory`."""
    n, width, top = len(X), columns.offsets.size, 1e-300
    slot, counts = np.empty(n, np.int64), np.zeros(2, np.int64)
    for j in range(n):
        slot[j], top = -1, max(top, state.diagonal[j])
    K, R = memory[0, : n * width].reshape(n, width), memory[1, : (n + 1) * ((n + 1) | 1)].reshape(n + 1, -1)
    factor = Factor(R, np.zeros(n + 1), np.zeros(n + 1), np.empty(n + 1, np.int64), counts[1:], top)
    return KernelRows(X, columns, K, slot, counts[:1], memory[2]), factor
