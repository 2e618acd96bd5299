"""Sequential minimal optimisation on a dense block."""

from .._jit import compiled
from ..spatial.vectors import LANES, largest, load, spread, store, tagged, where, winner
from .state import BETA, DIAGONAL, FAR, HI, LO, OTHER_SPARE, SPARE, G, extremes
from .tiles import Array

NO_RISE, NO_FALL = SPARE, OTHER_SPARE  # penalties for the variables at a bound


@compiled(fastmath={"contract"})
def smo(Q: Array, state: Array, q: int, top: float, tol: float, steps: int) -> int:
    """Take at most `steps` pair steps, choosing by second-order gain (Fan, Chen and Lin 2005)."""
    best, least = spread(-FAR), extremes(state, q, 0.0)[0]
    flat = max(1e-15 * top, 1e-280)  # the least curvature, for equal rows
    for k in range(0, q, LANES):
        beta = load(state, BETA, k)
        store(where(beta < load(state, HI, k), 0.0, FAR), state, NO_RISE, k)
        store(where(beta > load(state, LO, k), 0.0, FAR), state, NO_FALL, k)
        best = max(tagged(least - load(state, G, k) - load(state, NO_RISE, k), k), best)
    for step in range(steps):
        i = winner(best, q)
        least, own = state[G, i] + state[NO_RISE, i], state[DIAGONAL, i]
        best = gap = spread(0.0)
        for k in range(0, q, LANES):
            slope = max(load(state, G, k) - load(state, NO_FALL, k) - least, 0.0)
            gain = slope * slope / max(own + load(state, DIAGONAL, k) - 2 * load(Q, i, k), flat)
            best, gap = max(tagged(gain, k), best), max(slope, gap)
        if largest(gap) <= tol:
            return step
        j = winner(best, q)
        up, down = state[HI, i] - state[BETA, i], state[BETA, j] - state[LO, j]
        move = min((state[G, j] - least) / max(own + state[DIAGONAL, j] - 2 * Q[i, j], flat), min(up, down))
        state[BETA, i] = state[HI, i] if move >= up else state[BETA, i] + move
        state[BETA, j] = state[LO, j] if move >= down else state[BETA, j] - move
        for k in (i, j):
            state[NO_RISE, k] = 0.0 if state[BETA, k] < state[HI, k] else FAR
            state[NO_FALL, k] = 0.0 if state[BETA, k] > state[LO, k] else FAR
        best = spread(-FAR)
        for k in range(0, q, LANES):
            g = load(state, G, k) + move * (load(Q, i, k) - load(Q, j, k))
            store(g, state, G, k)
            best = max(tagged(least - g - load(state, NO_RISE, k), k), best)
    return steps
