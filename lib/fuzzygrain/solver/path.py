"""The dual along rising values of C, for a table whose kernel rows fit in memory.

Costs are estimated nanoseconds, never measured ones, so every run takes the same steps.
"""

from typing import NamedTuple

import numpy as np

from .._jit import compiled
from ..spatial.vectors import LANES, load, on_a_line, padded, store
from .factor import RIDGE, Factor, side_for
from .newton import MOVE, align, follow, newton, prices
from .smo import smo
from .state import BETA, SPARE, census, choose_block, empty_state, measure, relief, rescale
from .tiles import BAND, Array, Form, Indices, fill, take

Memory = tuple[Array, ...]

FACTOR_ROWS = 3_000
SMO_SHARE = 1.2  # of the price of a factor, spent on SMO before buying one
POLISHES, POLISH = 50, 2e3  # blocks spent on digits beyond `tol`, and the cost allowed to each, per row
FEW_ROWS = 256  # up to which a narrow table is always one block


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
def _fetch(rows: KernelRows, block: Indices, missing: Indices) -> int:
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
def _sort(K: Array, slot: Indices, owner: Indices) -> None:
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
def _gather(state: Array, K: Array, slot: Indices, block: Indices, part: Array, Q: Array) -> None:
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


@compiled(inline="always")
def _solve_block(
    factor: Factor, Q: Array, state: Array, q: int, moves: np.ndarray, tol: float, budget: float
) -> float:
    """Alternate SMO and Newton steps on a dense block until its gap is `tol`. Returns the cost.

    Nobody knows in advance which will win, so SMO runs until it has cost a fair share of the factor.
    """
    pair_cost = 60 + q * (0.3 + min(q / 3500, 1.1))  # the rows of a large block miss the cache
    spent = saved = 0.0
    while spent < budget:
        mend, afresh = prices(factor, state, q)
        price = min(mend, afresh)
        if price <= saved / SMO_SHARE:
            align(factor, Q, state, q, afresh < mend)
            spent, saved = spent + price, 0.0
            spent += newton(factor, Q, state, q, moves, tol, min(8 * spent, budget))
        steps = 2 + int(min(SMO_SHARE * price / 2, 2e5 + spent) / pair_cost)
        taken = smo(Q, state, q, factor.top, tol, steps)
        spent, saved = spent + taken * pair_cost, saved + taken * pair_cost
        if taken < steps:
            break
    return spent


@compiled(forceinline=True)
def _renumber(factor: Factor, numbers: Indices) -> None:
    """Give the factor's variables their numbers in a block, or take them back. Outsiders are negated."""
    for i in range(factor.size[0]):
        j = factor.rows[i]
        factor.rows[i] = ~j if j < 0 or numbers[j] < 0 else numbers[j]


@compiled
def walk(
    rows: KernelRows,
    factor: Factor,
    state: Array,
    ratios: Array,
    tol: float,
    budget: float,
    watched: Array,
    found: Array,
    reports: Array,
) -> int:
    """Solve, write a row of `found` and of `reports`, raise C by the next ratio, and so on.

    `found` gets copies of `watched`, which is a part of `state`. Returns the number of values of C finished
    within `budget`. `state` is then ready to go on.
    """
    K, slot, n, features = rows.K, rows.slot, len(rows.slot), rows.tiles.shape[1] - 1
    chosen, place, moves, part = (
        np.empty(n, np.int64),
        np.empty(n, np.int64),
        np.empty(n + 4, MOVE),
        empty_state(n // 2),
    )
    before = np.empty(n)
    row_cost, wide = K.shape[1] * (0.5 + features / 40), features > 40
    done, spent, tries = 0, 0.0, POLISHES
    while spent < budget:
        least, greatest, noise = measure(state, n, factor.top)
        goal, effort = max(tol, noise), budget
        if tries and greatest - least <= goal:
            goal, effort, tries = max(tol * relief(state, n), noise), POLISH * n, tries - 1
        if greatest - least <= goal:
            reports[done, 0], reports[done, 1], reports[done, 2] = least, greatest, noise
            for j in range(len(watched)):
                found[done, j] = watched[j]
            done += 1
            if done == len(found):
                break
            rescale(state, ratios[done - 1])
            tries = POLISHES
            continue
        q = n
        if features < n and (wide or n > FEW_ROWS):  # with more features than rows, most rows are needed
            # A kernel row of a wide table is dear, and an easy problem needs few, so start with fewer.
            free, support = census(state, n)
            q = choose_block(state, n, (min(32, 4 + support // 2) if wide else 32) + free // 4, q > 0, chosen)
        whole = 2 * q > n or q < 2  # copying a large block would cost more than it saves
        if whole:
            q = n
            for j in range(n):
                chosen[j] = j
        block = chosen[:q]
        spent += row_cost * _fetch(rows, block, place)
        if whole:
            _sort(K, slot, place)
            Q, own, aim = K, state, goal
        else:
            Q, own, aim = (
                rows.block[: q * padded(q)].reshape(q, -1),
                part,
                max(goal / 2, (greatest - least) / 100),
            )
            _gather(state, K, slot, block, part, Q)
        for i in range(factor.size[0]):
            place[factor.rows[i]] = -1
        for a in range(q):
            place[block[a]], before[a] = a, own[BETA, a]
        _renumber(factor, place)
        spent += _solve_block(factor, Q, own, q, moves, aim, effort)
        _renumber(factor, block)
        count = np.int64(0)
        for a in range(q):
            moves[count].row, moves[count].change = slot[block[a]], own[BETA, a] - before[a]
            state[BETA, block[a]], count = own[BETA, a], count + (own[BETA, a] != before[a])
        follow(K, moves, count, state, padded(n) if whole else 0, K.shape[1])
        spent += 2000 + 10 * n + (0 if whole else 0.5 * q * q + 0.15 * n * count)
    return done
