"""The dual along rising values of C, for a table whose kernel rows fit in memory.

Costs are estimated nanoseconds, never measured ones, so every run takes the same steps.
"""

from typing import NamedTuple

import numpy as np

from .._jit import REORDER, compiled
from .newton import Factor, add_rows, align, newton
from .smo import Indices, choose_block, extremes, smo
from .tiles import Array, Columns, fill_tile, load_row

EPS = float(np.finfo(float).eps)
SMO_SHARE = 0.8  # of the price of a factor, spent on SMO before buying one
WHOLE = 0.5  # a block with a larger share of the rows is widened to all of them
POLISHES, POLISH = 50, 2e3  # blocks spent on digits beyond `tol`, and the cost allowed to each, per row
FEW_ROWS = 256  # up to which a narrow table is always one block


class State(NamedTuple):
    """The variables and what the solver knows of each."""

    beta: Array
    g: Array  # the gradient Kβ − p
    lo: Array
    hi: Array
    diagonal: Array  # of K


class KernelRows(NamedTuple):
    """Kernel rows, each computed when first needed."""

    X: Array
    columns: Columns
    K: Array
    slot: Indices  # each row's place in K, or −1
    used: Indices  # one number: the places in use
    block: Array  # room for the kernel matrix of one block


@compiled(fastmath=REORDER)
def _fetch(X: Array, columns: Columns, K: Array, slot: Indices, first: int, wanted: Indices) -> int:
    """Compute the rows of `wanted` that are missing, into K from place `first` on. Returns the next place."""
    count, features, width = columns.tiles.shape
    loaded, values, used = np.zeros((len(wanted) + 3, features + 1)), np.empty(4 * width), first
    for a in range(len(wanted)):
        i = wanted[a]
        if slot[i] < 0:
            load_row(X, i, columns, loaded, used - first)
            slot[i], used = used, used + 1
    for t in range(count):
        for start in range(first, used, 4):
            fill_tile(loaded, start - first, columns, t, values)
            for r in range(min(4, used - start)):
                for j in range(width):
                    K[start + r, np.uint64(t * width + j)] = values[np.uint64(r * width + j)]
    return used


@compiled(fastmath=REORDER)
def _sort(K: Array, slot: Indices, owner: Indices) -> None:
    """Swap the rows of a complete K into the table's order, so that it can serve as one block."""
    for i in range(len(K)):
        owner[slot[i]] = i
    for i in range(len(K)):
        there, other = slot[i], owner[i]
        if there != i:
            for j in range(len(K)):
                K[i, j], K[there, j] = K[there, j], K[i, j]
            slot[other], owner[there], slot[i] = there, other, i


@compiled
def _gather(state: State, K: Array, slot: Indices, block: Indices, room: Array, Q: Array) -> None:
    """Copy the state of the rows `block` to the rows of `room`, and their kernel matrix to Q."""
    beta, g, lo, hi, diagonal = state.beta, state.g, state.lo, state.hi, state.diagonal
    for a in range(len(block)):
        i = block[a]
        room[0, a], room[1, a], room[2, a], room[3, a], room[4, a] = beta[i], g[i], lo[i], hi[i], diagonal[i]
        row = slot[i]
        for b in range(len(block)):
            Q[a, b] = K[row, np.uint64(block[b])]


@compiled(fastmath=REORDER, inline="always")
def _solve_block(
    factor: Factor, Q: Array, block: Indices, place: Indices, state: State, tol: float, budget: float
) -> float:
    """Alternate SMO and Newton steps on a dense block until its gap is `tol`. Returns the cost.

    Nobody knows in advance which will win, so SMO runs until it has cost a fair share of the factor.
    """
    beta, g, lo, hi, diagonal = state.beta, state.g, state.lo, state.hi, state.diagonal
    pair_cost = 60 + len(g) * (0.3 + min(len(g) / 3500, 1.1))  # the rows of a large block miss the cache
    spent = saved = 0.0
    while spent < budget:
        price = align(factor, Q, block, place, beta, lo, hi, saved / SMO_SHARE)
        if price <= saved / SMO_SHARE:
            spent, saved = spent + price, 0.0
            spent += newton(factor, Q, block, place, beta, g, lo, hi, tol, min(8 * spent, budget))
        steps = 2 + int(min(SMO_SHARE * price / 2, 2e5 + spent) / pair_cost)
        taken = smo(Q, diagonal, beta, g, lo, hi, tol, steps)
        spent, saved = spent + taken * pair_cost, saved + taken * pair_cost
        if taken < steps:
            break
    return spent


@compiled(fastmath=REORDER)
def measure(state: State, top: float) -> tuple[float, float, float]:
    """The least gradient that can rise, the greatest that can fall, and the gradient's rounding error.

    A coefficient within rounding of its bound counts as bound. Otherwise, with no free support vector,
    it would pin the intercept to one end of its optimal interval.
    """
    beta, total = state.beta, 0.0
    for j in range(len(beta)):
        total += abs(beta[j])
    least, greatest = extremes(beta, state.g, state.lo, state.hi, 64 * EPS * total)
    level = min(abs(least), abs(greatest), top * total + 1)
    return least, greatest, EPS * (2 * top * total + 64 * level)


@compiled
def relief(g: Array, p: Array) -> float:
    """The range of Kβ over that of p, up to 1.

    An SVM that gives up on a class is nearly constant, yet its last digits rank the rows. Unless the
    tolerance shrinks with it, its AUC depends on where the solver happened to stop.
    """
    low = high = g[0] + p[0]
    least = most = p[0]
    for j in range(len(g)):
        low, high = min(low, g[j] + p[j]), max(high, g[j] + p[j])
        least, most = min(least, p[j]), max(most, p[j])
    return (high - low) / (most - least) if high - low < most - least else 1.0


@compiled(fastmath=REORDER)
def rescale(state: State, p: Array, ratio: float) -> None:
    """Raise C by `ratio`. Scaling β with its bounds keeps it feasible and needs no kernel value."""
    beta, g, lo, hi = state.beta, state.g, state.lo, state.hi
    capped = False
    for j in range(len(g)):
        capped |= (beta[j] != 0) & ((beta[j] == lo[j]) | (beta[j] == hi[j]))
    stretch = ratio if capped else 1.0  # bounds that hold nothing back can widen with no effect
    for j in range(len(g)):
        beta[j], g[j] = stretch * beta[j], stretch * (g[j] + p[j]) - p[j]
        lo[j], hi[j] = ratio * lo[j], ratio * hi[j]


@compiled(fastmath=REORDER)
def walk(
    rows: KernelRows,
    factor: Factor,
    state: State,
    p: Array,
    ratios: Array,
    tol: float,
    budget: float,
    betas: Array,
    reports: Array,
) -> int:
    """Solve, write a row of `betas` and of `reports`, raise C by the next ratio, and so on.

    Returns the number of values of C finished within `budget`. `state` is then ready to go on.
    """
    beta, g, lo, hi, n = state.beta, state.g, state.lo, state.hi, len(state.beta)
    X, columns, K, slot, used, dense = rows.X, rows.columns, rows.K, rows.slot, rows.used, rows.block
    chosen, place, slots = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    change, room, top = np.empty(n), np.empty((5, n)), factor.top
    row_cost, wide = K.shape[1] * (1 + X.shape[1] / 20), X.shape[1] > 40
    done, spent, tries = 0, 0.0, POLISHES
    while spent < budget:
        least, greatest, noise = measure(state, top)
        goal, effort = max(tol, noise), budget
        if tries and greatest - least <= goal:
            goal, effort, tries = max(tol * relief(g, p), noise), POLISH * n, tries - 1
        if greatest - least <= goal:
            reports[done, 0], reports[done, 1], reports[done, 2] = least, greatest, noise
            for j in range(n):
                betas[done, j] = beta[j]
            done += 1
            if done == len(betas):
                break
            rescale(state, p, ratios[done - 1])
            tries = POLISHES
            continue
        free = 0
        for j in range(n):
            free += (lo[j] < beta[j]) & (beta[j] < hi[j])
        # A kernel row of a wide table is dear, and an easy problem needs few, so start with fewer.
        extra, q = min(48, 4 + used[0] // 4) if wide else 48, n
        if wide or n > FEW_ROWS:
            q = choose_block(beta, g, lo, hi, extra + free // 4, n, chosen)
        whole = q > WHOLE * n or q < 2  # copying a large block would cost more than it saves
        q = n if whole else q
        for j in range(n):
            chosen[j], place[j] = j if whole else chosen[j], -1
        block, missing = chosen[:q], 0
        for a in range(q):
            place[block[a]] = a
            missing += slot[block[a]] < 0
        if missing:
            used[0], spent = _fetch(X, columns, K, slot, used[0], block), spent + missing * row_cost
        if whole:
            _sort(K, slot, slots)
            Q, part, aim = K, state, goal
        else:
            Q, aim = dense[: q * q].reshape(q, q), max(goal / 2, (greatest - least) / 100)
            part = State(room[0, :q], room[1, :q], room[2, :q], room[3, :q], room[4, :q])
            _gather(state, K, slot, block, room, Q)
        spent += _solve_block(factor, Q, block, place, part, aim, effort)
        if whole:
            spent += 2000 + 10 * n
            continue
        count = np.int64(0)
        for a in range(q):
            i = block[a]
            slots[count], change[count], beta[i] = slot[i], room[0, a] - beta[i], room[0, a]
            count += change[count] != 0
        add_rows(K, slots, change, count, g)
        spent += 2000 + 0.5 * q * q + n * (10 + 0.15 * count)
    return done
