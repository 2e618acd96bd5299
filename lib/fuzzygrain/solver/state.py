"""The variables of a dual, and how far they are from optimal.

A *state* is one array with a column for each variable and the rows named below. g is the gradient Kβ − p.
β is optimal when no variable that can rise has a smaller gradient than one that can fall; the largest such
difference is the *gap*. Columns past the n variables have bounds of 0, and so never move.
"""

import numpy as np
from numpy.typing import ArrayLike

from .._jit import compiled
from ..spatial.bits import lowest_bit, popcount
from ..spatial.vectors import (
    LANES,
    aligned,
    bits,
    largest,
    load,
    padded,
    smallest,
    spread,
    store,
    total,
    where,
)
from .tiles import Array, Indices

BETA, G, LO, HI, P, DIAGONAL, SPARE, OTHER_SPARE = range(8)
EPS = float(np.finfo(float).eps)
FAR = 1e300


@compiled
def empty_state(n: int) -> Array:
    """All zeros. Each row has an odd number of cache lines, so that the rows do not evict each other."""
    values = aligned(8 * (padded(n) + 8))
    for j in range(0, len(values), LANES):
        store(0.0, values, j)
    return values.reshape(8, -1)


def state_of(beta: ArrayLike, g: Array, lo: ArrayLike, hi: ArrayLike, columns: int = 0) -> Array:
    """A state with at least `columns` columns, and no p or diagonal yet."""
    n = len(g)
    state = empty_state(max(n, columns))
    state[BETA, :n], state[G, :n], state[LO, :n], state[HI, :n] = beta, g, lo, hi
    return state


@compiled(forceinline=True)
def is_free(state: Array, j: int) -> bool:
    at = np.uint64(j)
    return (state[LO, at] < state[BETA, at]) & (state[BETA, at] < state[HI, at])


@compiled(forceinline=True)
def census(state: Array, n: int) -> tuple[int, int]:
    """How many variables are free, and how many are not 0."""
    free = support = 0
    for j in range(0, n, LANES):
        beta = load(state, BETA, j)
        free += popcount(bits((load(state, LO, j) < beta) & (beta < load(state, HI, j))))
        support += popcount(bits(beta < 0) | bits(beta > 0))
    return free, support


@compiled(forceinline=True)
def extremes(state: Array, n: int, slack: float) -> tuple[float, float]:
    """The least gradient that can rise and the greatest that can fall, by more than `slack`."""
    least, greatest = spread(FAR), spread(-FAR)
    for j in range(0, n, LANES):
        beta, g = load(state, BETA, j), load(state, G, j)
        least = min(where(beta + slack < load(state, HI, j), g, FAR), least)
        greatest = max(where(beta - slack > load(state, LO, j), g, -FAR), greatest)
    return smallest(least), largest(greatest)


@compiled
def measure(state: Array, n: int, top: float) -> tuple[float, float, float]:
    """The `extremes`, and the gradient's rounding error. `top` is the largest diagonal entry of K.

    A coefficient within rounding of its bound counts as bound. Otherwise, with no free support vector,
    it would pin the intercept to one end of its optimal interval.
    """
    sizes = spread(0.0)
    for j in range(0, n, LANES):
        beta = load(state, BETA, j)
        sizes += max(beta, 0 - beta)
    size = total(sizes)
    least, greatest = extremes(state, n, 64 * EPS * size)
    level = min(min(abs(least), abs(greatest)), top * size + 1)
    return least, greatest, EPS * (2 * top * size + 64 * level)


@compiled
def relief(state: Array, n: int) -> float:
    """The range of Kβ over that of p, up to 1, among the variables that can move.

    An SVM that gives up on a class is nearly constant, yet its last digits rank the rows. Unless the
    tolerance shrinks with it, its AUC depends on where the solver happened to stop.
    """
    low = least = spread(FAR)
    high = most = spread(-FAR)
    for j in range(0, n, LANES):
        counts, p = load(state, LO, j) < load(state, HI, j), load(state, P, j)
        sums = load(state, G, j) + p
        low, high = min(where(counts, sums, FAR), low), max(where(counts, sums, -FAR), high)
        least, most = min(where(counts, p, FAR), least), max(where(counts, p, -FAR), most)
    found, whole = largest(high) - smallest(low), largest(most) - smallest(least)
    return found / whole if found < whole else 1.0


@compiled
def rescale(state: Array, ratio: float) -> None:
    """Raise C by `ratio`. Scaling β with its bounds keeps it feasible and needs no kernel value."""
    width = state.shape[1] & -LANES
    free, support = census(state, width)
    stretch = ratio if support > free else 1.0  # bounds that hold nothing back can widen with no effect
    for j in range(0, width, LANES):
        p = load(state, P, j)
        store(stretch * load(state, BETA, j), state, BETA, j)
        store(stretch * (load(state, G, j) + p) - p, state, G, j)
        store(ratio * load(state, LO, j), state, LO, j)
        store(ratio * load(state, HI, j), state, HI, j)


@compiled
def choose_block(state: Array, n: int, extra: int, with_free: bool, out: Indices) -> int:
    """Write the next block's rows to `out` and count them: about `extra` that most want to move.

    `with_free` adds all the free variables.
    """
    taken = np.empty(padded(n) // LANES, np.int64)  # a bit for each row
    for side in range(2):
        lowest, highest, count = spread(FAR), spread(-FAR), 0
        for j in range(0, n, LANES):
            beta, g = load(state, BETA, j), load(state, G, j)
            rises, falls = beta < load(state, HI, j), beta > load(state, LO, j)
            urge = where(falls, g, -FAR) if side else where(rises, 0 - g, -FAR)
            urge = where(rises & falls, -FAR, urge) if with_free else urge
            store(urge, state, SPARE, j)
            lowest, highest = min(where(urge > -FAR, urge, FAR), lowest), max(urge, highest)
            count += popcount(bits(urge > -FAR))
            taken[j // LANES] = taken[j // LANES] if side else bits(rises & falls) * with_free
        low, high, wanted, above = smallest(lowest), largest(highest), extra // 2, 0
        # Bisect for a cut with nearly `wanted` rows above it. Counting takes a vector at a time.
        for _ in range(40 if count > wanted else 0):
            cut, count = (low + high) / 2, 0
            for j in range(0, n, LANES):
                count += popcount(bits(load(state, SPARE, j) > cut))
            if count > wanted:
                low = cut
            else:
                high, above = cut, count
            if 8 * above >= 7 * wanted or low >= high:
                break
        for j in range(0, n, LANES):
            urge = load(state, SPARE, j)
            sure = bits(urge > high)
            tied = (1 << LANES) - 1 - bits(urge < low) & ~sure
            while tied and above < wanted:
                sure, tied, above = sure | tied & -tied, tied & tied - 1, above + 1
            taken[j // LANES] |= sure
    size = 0
    for k in range(len(taken)):
        word = taken[k]
        while word:
            out[size] = k * LANES + lowest_bit(word)
            size, word = size + 1, word & word - 1
    return size
