"""Exact steps on the free variables: an active-set method on an updated Cholesky factor.

SMO crawls when C is large and the kernel is wide. These steps do not mind conditioning.
"""

import numpy as np

from .._jit import compiled
from ..spatial.vectors import LANES, load, spread, store, tagged, where, winner
from .factor import FOUND, GIVEN, ONES, SLOPE, Factor, append, backward, dot, drop, forward, rebuild
from .state import BETA, FAR, HI, LO, SPARE, G, census, extremes, is_free
from .tiles import Array

MOVE = np.dtype([("row", np.uint64), ("change", np.float64)])  # of a variable, by its row in the kernel


@compiled(fastmath={"contract"})
def follow(Q: Array, moves: np.ndarray, count: int, state: Array, start: int, stop: int) -> None:
    """Bring g[start:stop] up to date with the first `count` moves. `moves` has room for three more."""
    for k in range(count, count + 3):
        moves[k].row, moves[k].change = moves[0].row, 0.0
    for k in range(0, count, 4):
        a, b, c, d = moves[k].row, moves[k + 1].row, moves[k + 2].row, moves[k + 3].row
        p, q, r, s = moves[k].change, moves[k + 1].change, moves[k + 2].change, moves[k + 3].change
        for j in range(start, stop, LANES):
            g = load(state, G, j) + p * load(Q, a, j) + q * load(Q, b, j)
            store(g + r * load(Q, c, j) + s * load(Q, d, j), state, G, j)


@compiled(forceinline=True)
def step_cost(f: int) -> float:
    """Roughly the nanoseconds that one pass over a factor of `f` columns takes."""
    return 30 + 6 * f + 0.07 * f * f


@compiled(forceinline=True)
def prices(factor: Factor, state: Array, q: int) -> tuple[float, float]:
    """The cost of one step with the factor made to match the free variables: by mending it, and afresh."""
    rows, f, count, kept = factor.rows, factor.size[0], census(state, q)[0], 0
    if count >= len(rows) or not factor.top > 1e-100:  # a kernel of zeros would overflow the steps
        return FAR, FAR
    for i in range(f):
        kept += (rows[i] >= 0) & is_free(state, max(rows[i], 0))
    step = step_cost(count)
    return (2 + 2 * (f - kept) + count - kept) * step, 2 * step + count * (30 + count * (0.6 + 0.007 * count))


@compiled
def align(factor: Factor, Q: Array, state: Array, q: int, afresh: bool) -> None:
    """Make the factor match the free variables."""
    rows, count = factor.rows, np.int64(0)
    if afresh:
        for j in range(q):
            rows[count] = j
            count += is_free(state, j)
        rebuild(factor, Q, count)
        return
    for j in range(0, q, LANES):
        store(0.0, state, SPARE, j)  # marks those in the factor
    for i in range(factor.size[0] - 1, -1, -1):
        if rows[i] >= 0 and is_free(state, rows[i]):
            state[SPARE, rows[i]] = 1.0
        else:
            drop(factor, i)
    for j in range(q):
        if is_free(state, j) and not state[SPARE, j]:
            append(factor, Q, j, 0.0)


@compiled(forceinline=True)
def _worst(state: Array, q: int, level: float) -> int:
    """The variable that gains most by moving, if the gradient of the free ones is `level`."""
    best = spread(-FAR)
    for j in range(0, q, LANES):
        beta, excess = load(state, BETA, j), load(state, G, j) - level
        rise = where(beta < load(state, HI, j), 0 - excess, -FAR)
        fall = where(beta > load(state, LO, j), excess, -FAR)
        best = max(tagged(max(rise, fall), j), best)
    return winner(best, q)


@compiled(fastmath={"contract"}, forceinline=True)
def _step(factor: Factor, state: Array) -> int:
    """Move toward the optimum over the free variables. Returns the column that met a bound first, or −1."""
    R, work, rows, size, _, _ = factor
    f, ones = size[0], np.int64(ONES)
    along = dot(work, ones, np.int64(SLOPE), f) / dot(work, ones, ones, f)
    for i in range(0, f, LANES):
        store(load(work, SLOPE, i) - along * load(work, ONES, i), work, SLOPE, i)
    drift, length, blocker = backward(R, work, f) / f, 1.0, -1  # Σβ must not drift
    if not abs(drift) < FAR:  # the factor has overflowed, so leave the work to SMO
        return -1
    for i in range(f):
        j, d = np.uint64(rows[i]), work[FOUND, i] - drift
        room = state[HI if d > 0 else LO, j] - state[BETA, j]
        if abs(room) < length * abs(d):
            length, blocker = room / d, i
    for i in range(f):
        j, d = np.uint64(rows[i]), work[FOUND, i] - drift
        moved = min(max(state[BETA, j] + length * d, state[LO, j]), state[HI, j])
        state[BETA, j] = state[HI if d > 0 else LO, j] if i == blocker else moved
        work[SLOPE, i] *= 1 - length
    return blocker


@compiled
def newton(
    factor: Factor, Q: Array, state: Array, q: int, moves: np.ndarray, tol: float, budget: float
) -> float:
    """Step to the optimum over the free variables, free the worst other one, and repeat. Returns the cost."""
    R, work, rows, size, _, _ = factor
    spent, stale, level = 0.0, True, 0.0  # the slope is measured from `level`, to keep its digits
    while True:
        count = size[0]
        if stale and count:
            level = state[G, rows[0]]
            for i in range(count):
                work[GIVEN, i] = state[G, np.uint64(rows[i])] - level
            forward(R, work, count, np.int64(SLOPE))
        for i in range(count):
            moves[i].row, moves[i].change = rows[i], state[BETA, np.uint64(rows[i])]
        while size[0] > 1:
            blocker = _step(factor, state)
            if blocker < 0:
                break
            spent += 3 * step_cost(size[0])
            drop(factor, blocker)
        for i in range(count):
            moves[i].change = state[BETA, moves[i].row] - moves[i].change
        follow(Q, moves, count, state, np.int64(0), q)
        f = size[0]
        spent += 100 + q * (0.5 + 0.1 * count) + 2 * step_cost(f)

        least, greatest = extremes(state, q, 0.0)
        if greatest - least <= tol or spent > budget or f == len(rows):
            return spent
        level = state[G, rows[0]] if f else greatest
        j, stale = _worst(state, q, level), False
        for i in range(f):
            stale |= rows[i] == j  # the ridge or rounding left the free variables uneven
            work[SLOPE, i] = 0.0
        if not stale:
            append(factor, Q, j, state[G, j] - level)
