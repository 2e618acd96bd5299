"""Many small duals in one compiled call. Setting one up in Python would take longer than solving it."""

import numpy as np

from .._jit import compiled
from .._stopping import heed
from .._threads import map_blocks
from .dual import SINGLE_FIT_ROWS, SLICE, Dual, Solutions, blurred, box
from .path import walk
from .rows import Memory, memory_sizes, set_up
from .state import BETA, DIAGONAL, FAR, SPARE, P, empty_state, state_of
from .tiles import Array, Form, Indices, pack, take

BLOCK_VALUES = 4_000_000  # kernel values in the problems of one call, past which Ctrl-C would be kept waiting


def solve_planes(
    dual: Dual, rows: Indices, starts: Indices, y: Array, s: Array, Cs: Array, tol: float
) -> Solutions:
    """The SVMs whose rows of the table are `rows[starts[k]:starts[k + 1]]`, with y and s laid out alike.

    `beta` is [C, entry] and the rest [problem, C]. Those that are large or hard are left unconverged.
    """
    count, (tiles, form, _, _) = len(starts) - 1, pack(dual.kernel, dual.X)
    states = state_of(0, -y, *box(Cs[0] * s * y))
    states[P, : len(y)], states[DIAGONAL, : len(y)] = y, dual.diagonal[rows]
    betas, reports = np.empty((len(Cs), len(y))), np.full((count, len(Cs), 3), FAR)

    def work(a: int, b: int) -> None:
        heed()
        _walk_each(tiles, form, rows, starts[a : b + 1], states, Cs[1:] / Cs[:-1], tol, betas, reports[a:b])

    block = int(BLOCK_VALUES / (len(y) / count) ** 2)
    map_blocks(work, count, max(1, min(block, -(-count // 8))))
    least, greatest, noise = reports.transpose(2, 0, 1)
    return Solutions(betas, least, greatest, noise, ~blurred(noise, tol))


@compiled
def _walk_each(
    tiles: Array,
    form: Form,
    rows: Indices,
    starts: Indices,
    states: Array,
    ratios: Array,
    tol: float,
    betas: Array,
    reports: Array,
) -> None:
    memory = memory_for(starts)
    for k in range(len(reports)):
        first, n = starts[k], starts[k + 1] - starts[k]
        if n > SINGLE_FIT_ROWS:
            continue
        state, found, top = empty_state(n), np.empty((len(betas), n)), 1e-300
        for i in range(n):
            top = max(top, states[DIAGONAL, first + i])
            for field in range(SPARE):
                state[field, i] = states[field, np.uint64(first + i)]
        kernel_rows, factor = set_up(take(tiles, rows[first : first + n]), form, n, top, memory)
        if walk(kernel_rows, factor, state, ratios, tol, SLICE, state[BETA, :n], found, reports[k]) < len(
            found
        ):
            return
        for c in range(len(found)):
            for i in range(n):
                betas[c, np.uint64(first + i)] = found[c, i]


@compiled
def memory_for(starts: Indices) -> Memory:
    """Room for any one problem that is small enough."""
    n = np.int64(0)
    for k in range(len(starts) - 1):
        size = starts[k + 1] - starts[k]
        n = max(n, size) if size <= SINGLE_FIT_ROWS else n
    sizes = memory_sizes(n, n)
    return np.empty(sizes[0]), np.empty(sizes[1]), np.empty(sizes[2])
