"""The compiled loops of one layer. A search fits about a million small balls, so Python cannot.

`P` holds the layer's rows on the layer's attributes, parent after parent and, inside a parent, class
after class. Ball b describes `P[starts[b]:starts[b + 1]]`. `columns` is P transposed.
Kernels are Gaussian.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import REORDER, compiled
from .batch import memory_for, set_up
from .dual import SINGLE_FIT_ROWS
from .path import State, walk
from .sphere import centre_and_radius
from .tiles import TILE, Array, pack_rbf, power_of_two, squared_gaps

BUDGET = 1e8  # estimated nanoseconds for one ball of a batch
SURFACE = 1e-6  # a squared distance this near the squared radius, relative to it, is on the surface


class Spheres(NamedTuple):
    """The spheres of a layer. `alpha` has an entry for each row of P, and the others for each ball."""

    gammas: np.ndarray
    alpha: np.ndarray
    centre_norms: np.ndarray
    squared_radii: np.ndarray


@compiled(fastmath=REORDER)
def spreads(P: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The standard deviation of all the values in each ball's rows."""
    out = np.empty(len(starts) - 1)
    for b in range(len(out)):
        values = P.ravel()[starts[b] * P.shape[1] : starts[b + 1] * P.shape[1]]
        mean, total = values.sum() / len(values), 0.0
        for value in values:
            total += (value - mean) ** 2
        out[b] = np.sqrt(total / len(values))
    return out


@compiled(fastmath={"contract"})
def _products(
    Z: Array, first: int, P: Array, alpha: Array, own: slice, gamma: float, out: Array, room: Array
) -> None:
    """out[j] = the inner product of column `first + j` of Z with the centre Σ alphaᵢ φ(Pᵢ) over `own`."""
    rate = -gamma / math.log(2)
    for j in range(len(out)):
        out[j] = 0.0
    for start in range(0, len(out), len(room)):
        width = min(len(room), len(out) - start)
        for i in range(own.start, own.stop):
            weight = alpha[i]
            if weight > 0:
                squared_gaps(P, i, Z, first + start, width, rate, room, np.int64(0))
                for j in range(width):
                    out[np.uint64(start + j)] += weight * power_of_two(room[j])


@compiled
def enclose(P: Array, columns: Array, starts: np.ndarray, spheres: Spheres) -> np.ndarray:
    """Solve the dual with C = 1 for each ball into `spheres`, and say for which that worked."""
    solved, memory, room = np.zeros(len(starts) - 1, dtype=np.bool_), memory_for(starts), np.empty(TILE)
    alpha, g, p = spheres.alpha, np.empty(len(P)), np.empty(len(P))
    zeros, ones = np.zeros(len(P)), np.ones(len(P))
    stretch, report = np.ones(P.shape[1]), np.empty((1, 3))
    for b in range(len(solved)):
        own, gamma = slice(starts[b], starts[b + 1]), spheres.gammas[b]
        n, spread = own.stop - own.start, 0.0
        if n > SINGLE_FIT_ROWS:
            continue
        alpha[own.start] = 1.0
        if n == 2:
            alpha[own.start] = alpha[own.start + 1] = 0.5
        state = State(alpha[own], g[own], zeros[own], ones[own], ones[own])
        _products(columns, own.start, P, alpha, own, gamma, state.g, room)
        for j in range(own.start, own.stop):
            spread = max(spread, 1 - g[j])
            g[j], p[j] = g[j] - 0.5, 0.5
        solved[b] = True  # one or two rows start at their optimum
        if n > 2:
            rows, factor = set_up(P[own], pack_rbf(P[own], stretch, gamma), state, memory)
            tol, found = 1e-9 * spread, np.empty((1, n))
            solved[b] = walk(rows, factor, state, p[own], p[:0], tol, BUDGET, found, report)
        spheres.centre_norms[b], spheres.squared_radii[b] = centre_and_radius(state, p[own], 1.0)
    return solved


@compiled(forceinline=True)
def _squared_distances(
    Z: Array, first: int, P: Array, starts: np.ndarray, spheres: Spheres, b: int, out: Array, room: Array
) -> None:
    _products(Z, first, P, spheres.alpha, slice(starts[b], starts[b + 1]), spheres.gammas[b], out, room)
    centre_norm = spheres.centre_norms[b]
    for j in range(len(out)):
        out[j] = max(1 - 2 * out[j] + centre_norm, 0.0)


@compiled
def survey(
    P: Array, columns: Array, starts: np.ndarray, parents: np.ndarray, spheres: Spheres
) -> tuple[Array, Array, Array]:
    """Measure each ball against the rows `P[parents[b, 0]:parents[b, 1]]` of its parent.

    Returns the balls' sizes and purities, and then, ball after ball, each parent row's squared distance
    over the squared radius: infinite if it is outside.
    """
    total = used = 0
    for b in range(len(parents)):
        total += parents[b, 1] - parents[b, 0]
    sizes, purities = np.empty(len(parents)), np.empty(len(parents))
    depths, room = np.empty(total), np.empty(TILE)
    for b in range(len(parents)):
        first, last = parents[b, 0], parents[b, 1]
        reach, size, own = spheres.squared_radii[b] * (1 + SURFACE) + 1e-14, 0, 0
        out, used = depths[used : used + last - first], used + last - first
        _squared_distances(columns, first, P, starts, spheres, b, out, room)
        for j in range(len(out)):
            inside = out[j] <= reach
            size += inside
            own += inside & (starts[b] <= first + j) & (first + j < starts[b + 1])
            out[j] = out[j] / reach if inside else np.inf
        sizes[b], purities[b] = size, own / size
    return sizes, purities, depths


@compiled
def pass_down(
    parents: np.ndarray, depths: np.ndarray, impure: np.ndarray, every: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of P inside impure balls, ball after ball, and the ball that takes each.

    A row goes to `every` impure ball that holds it, or else to the one where it lies deepest.
    """
    deepest, taker = np.full(parents[-1, 1], np.inf), np.full(parents[-1, 1], -1)
    rows, balls = np.empty(len(depths), np.intp), np.empty(len(depths), np.intp)
    count = 0
    for collecting in (False, True):
        used = 0
        for b in range(len(impure)):
            for i in range(parents[b, 0], parents[b, 1]):
                depth = depths[used]
                used += 1
                if not impure[b] or depth == np.inf:
                    continue
                if not collecting and depth < deepest[i] - SURFACE:
                    deepest[i], taker[i] = depth, b
                if collecting and (every or taker[i] == b):
                    rows[count], balls[count] = i, b
                    count += 1
    return rows[:count], balls[:count]


@compiled
def arrange(y: np.ndarray, parent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`starts` and `parents` for rows of classes `y` that came from the balls `parent`."""
    n = len(y)
    starts, parents = np.empty(n + 1, np.intp), np.empty((n, 2), np.intp)
    count = first = 0
    for i in range(n):
        if i and parent[i] != parent[i - 1]:
            first = i
        if i == first or y[i] != y[i - 1]:
            starts[count], parents[count, 0] = i, first
            count += 1
    starts[count] = last = n
    for b in range(count - 1, -1, -1):
        parents[b, 1] = last
        if starts[b] == parents[b, 0]:
            last = starts[b]
    return starts[: count + 1].copy(), parents[:count].copy()


@compiled
def distances(Z: Array, P: Array, starts: np.ndarray, spheres: Spheres, balls: np.ndarray) -> Array:
    """[ball, row]: the distance from each column of Z to the centres of `balls`."""
    out, room = np.empty((len(balls), Z.shape[1])), np.empty(TILE)
    for place in range(len(balls)):
        _squared_distances(Z, np.int64(0), P, starts, spheres, balls[place], out[place], room)
        radius = np.sqrt(spheres.squared_radii[balls[place]])
        for j in range(Z.shape[1]):
            found = np.sqrt(out[place, j])
            # A row often lies on several surfaces. That is a tie, which rounding must not decide.
            out[place, j] = radius if abs(found - radius) <= SURFACE * radius + 1e-7 else found
    return out


@compiled
def least_by_class(measure: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """[row, class]: the least of `measure[ball, row]` over the balls of each class."""
    out = np.full((measure.shape[1], classes), np.inf)
    for b in range(len(measure)):
        for i in range(len(out)):
            out[i, labels[b]] = min(out[i, labels[b]], measure[b, i])
    return out
