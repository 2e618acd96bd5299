"""The dual along rising values of C, for a table whose kernel rows fit in memory.

Costs are estimated nanoseconds, never measured ones, so every run takes the same steps.
"""

import numpy as np

from .._jit import compiled
from ..spatial.vectors import padded
from .factor import Factor
from .newton import MOVE, align, follow, newton, prices
from .rows import KernelRows, fetch, gather, sort
from .smo import smo
from .state import BETA, census, choose_block, empty_state, measure, relief, rescale
from .tiles import Array, Indices

SMO_SHARE = 1.2  # of the price of a factor, spent on SMO before buying one
POLISHES, POLISH = 50, 2e3  # blocks spent on digits beyond `tol`, and the cost allowed to each, per row
FEW_ROWS = 256  # up to which a narrow table is always one block


@compiled
def _next_block(state: Array, n: int, features: int, chosen: Indices) -> int:
    """Write the rows to work on to `chosen`, and count them: at most half of them, or else all."""
    # A kernel row of a wide table is dear, and an easy problem needs few, so start with fewer.
    # With more features than rows, though, most are needed.
    wide = features > 40
    if features < n and (wide or n > FEW_ROWS):
        free, support = census(state, n)
        extra = free // 4 + (min(32, 4 + support // 2) if wide else 32)
        q = choose_block(state, n, extra, np.bool_(True), chosen)
        if 2 <= q <= n // 2:  # copying a larger block would cost more than it saves
            return q
    for j in range(n):
        chosen[j] = j
    return n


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
    chosen, place, before = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    moves, part = np.empty(n + 4, MOVE), empty_state(n // 2)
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
        q = _next_block(state, n, features, chosen)
        block, whole = chosen[:q], q == n
        spent += fetch(rows, block, place) * K.shape[1] * (0.5 + features / 40)
        if whole:
            sort(K, slot, place)
            Q, own = K, state
        else:
            Q, own = rows.block[: q * padded(q)].reshape(q, -1), part
            gather(state, K, slot, block, part, Q)
            goal = max(goal / 2, (greatest - least) / 100)
        for i in range(factor.size[0]):
            place[factor.rows[i]] = -1
        for a in range(q):
            place[block[a]], before[a] = a, own[BETA, a]
        _renumber(factor, place)
        spent += _solve_block(factor, Q, own, q, moves, goal, effort)
        _renumber(factor, block)
        count = np.int64(0)
        for a in range(q):
            moves[count].row, moves[count].change = slot[block[a]], own[BETA, a] - before[a]
            state[BETA, block[a]], count = own[BETA, a], count + (own[BETA, a] != before[a])
        follow(K, moves, count, state, padded(n) if whole else 0, K.shape[1])
        spent += 2000 + 10 * n + (0 if whole else 0.5 * q * q + 0.15 * n * count)
    return done
