"""The kernel rows of a table that fits in memory, and the dense blocks that are cut from them."""

from typing import NamedTuple

import numpy as np

from .._jit import compiled
from ..spatial.vectors import LANES, load, on_a_line, padded, store
from .factor import RIDGE, Factor, side_for
from .state import SPARE
from .tiles import BAND, Array, Form, Indices, fill, take

Memory = tuple[Array, ...]

FACTOR_ROWS = 3_000


class KernelRows(NamedTuple):
    """Kernel rows, each computed when first needed. They span all the tiles, which may hold further rows."""

    tiles: Array
    form: Form
    K: Array
    slot: Indices  # each variable's row in K, or −1
    used: Indices  # one number: the rows of K in use
    block: Array  # room for the kernel matrix of one block


@compiled
def memory_sizes(n: int, columns: int) -> tuple[int, int, int]:
    """The floats that n variables need for their kernel rows, a block and the factor, with 8 to spare."""
    side = side_for(min(n, FACTOR_ROWS) + 1)
    return (n + 3) * padded(columns) + 8, n // 2 * padded(n // 2) + 8, (side + 4) * (side + 8) + 8


@compiled
def set_up(tiles: Array, form: Form, n: int, top: float, memory: Memory) -> tuple[KernelRows, Factor]:
    """No kernel rows and an empty factor, for the first n rows of `tiles`."""
    sizes, most = memory_sizes(n, len(tiles) * LANES), min(n, FACTOR_ROWS) + 1
    counts = np.empty(n + most + 3, np.int64)
    for j in range(len(counts)):
        counts[j] = -1 if j < n else 0
    blur = 1.0  # large offsets cancel, and leave their rounding in the kernel values
    for j in range(0 if form.subtract else n):
        blur = max(blur, -tiles[j // LANES, -1, j % LANES] / 30)
    K = on_a_line(memory[0][: sizes[0]]).reshape(n + 3, -1)
    R = on_a_line(memory[2][: sizes[2]]).reshape(side_for(most) + 4, -1)
    rows = KernelRows(tiles, form, K, counts[:n], counts[-1:], on_a_line(memory[1]))
    return rows, Factor(R[:-4], R[-4:], counts[n:-3], counts[-3:-1], top, RIDGE * top * blur)


@compiled
def fetch(rows: KernelRows, block: Indices, missing: Indices) -> int:
    """Compute the kernel rows of `block` that are not there yet, and count them. `missing` is scratch."""
    tiles, form, K, slot, used, _ = rows
    count = 0
    for i in block:
        if slot[i] < 0:
            missing[count], slot[i], count = i, used[0] + count, count + 1
    if count:
        whole = count == len(slot)  # then K is symmetric, and half of it can be copied
        wanted = tiles if whole else take(tiles, missing[:count])
        for band in range(0, len(tiles), BAND):
            for i in range(0, count, 4):
                t = max(band, i // LANES * whole)
                fill(form, wanted, i, tiles, t, min(band + BAND, len(tiles)), K, used[0] + i, t * LANES)
        for i in range(count * whole):
            for j in range(i & -LANES):
                K[i, j] = K[j, i]
        used[0] += count
    return count


@compiled
def sort(K: Array, slot: Indices, owner: Indices) -> None:
    """Swap the rows of a complete K into the table's order, so that it can serve as one block."""
    for i in range(len(slot)):
        owner[slot[i]] = i
    for i in range(len(slot)):
        there, other = slot[i], owner[i]
        if there != i:
            for j in range(0, K.shape[1], LANES):
                values = load(K, i, j)
                store(load(K, there, j), K, i, j)
                store(values, K, there, j)
            slot[other], owner[there], slot[i] = there, other, i


@compiled
def gather(state: Array, K: Array, slot: Indices, block: Indices, part: Array, Q: Array) -> None:
    """Copy the state of the rows `block` to `part`, and their kernel matrix to Q."""
    q = len(block)
    for field in range(SPARE):
        store(0.0, part, field, padded(q) - LANES)
        for a in range(q):
            part[field, a] = state[field, np.uint64(block[a])]
    for a in range(q):
        row = np.uint64(slot[block[a]])
        store(0.0, Q, a, padded(q) - LANES)
        for b in range(q):
            Q[a, b] = K[row, np.uint64(block[b])]
