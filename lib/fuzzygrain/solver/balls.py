"""The compiled loops of one layer. A search fits about a million small balls, so Python cannot.

`P` holds the layer's rows on the layer's attributes, parent after parent and, inside a parent, class
after class. Ball b describes `P[starts[b]:starts[b + 1]]`. Kernels are Gaussian.
"""

from typing import NamedTuple

import numpy as np

from .._jit import REORDER, compiled
from .batch import memory_for, set_up
from .dual import SINGLE_FIT_ROWS
from .path import State, walk
from .sphere import centre_and_radius
from .tiles import add_sums, pack_rbf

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


@compiled
def _products(Z: np.ndarray, rows: np.ndarray, alpha: np.ndarray, gamma: float) -> np.ndarray:
    """The inner product of each row of Z with the centre Σ alphaᵢ φ(rowsᵢ)."""
    vectors, coef, count = np.empty(rows.shape), np.zeros((1, len(rows) + len(rows) // 8 + 32)), 0
    for i in range(len(rows)):
        if alpha[i] > 0:
            for k in range(rows.shape[1]):
                vectors[count, k] = rows[i, k]
            coef[0, count], count = alpha[i], count + 1
    out = np.zeros((len(Z), 1))
    add_sums(Z, pack_rbf(vectors[:count], np.ones(rows.shape[1]), gamma), coef, out)
    return out.reshape(-1)


@compiled
def enclose(P: np.ndarray, starts: np.ndarray, spheres: Spheres) -> np.ndarray:
    """Solve the dual with C = 1 for each ball into `spheres`, and say for which that worked."""
    solved, memory = np.zeros(len(starts) - 1, dtype=np.bool_), memory_for(starts)
    for b in range(len(solved)):
        rows, alpha = P[starts[b] : starts[b + 1]], spheres.alpha[starts[b] : starts[b + 1]]
        n, gamma = len(rows), spheres.gammas[b]
        if n > SINGLE_FIT_ROWS:
            continue
        alpha[0] = 1.0
        g, p, spread = _products(rows, rows, alpha, gamma), np.empty(n), 0.0
        for j in range(n):
            spread = max(spread, 1 - g[j])
            g[j], p[j] = g[j] - 0.5, 0.5
        state = State(alpha, g, np.zeros(n), np.ones(n), np.ones(n))
        kernel_rows, factor = set_up(rows, pack_rbf(rows, np.ones(rows.shape[1]), gamma), state, memory)
        solved[b] = walk(
            kernel_rows, factor, state, p, p[:0], 1e-9 * spread, BUDGET, np.empty((1, n)), np.empty((1, 3))
        )
        spheres.centre_norms[b], spheres.squared_radii[b] = centre_and_radius(state, p, 1.0)
    return solved


@compiled
def _squared_distances(
    Z: np.ndarray, P: np.ndarray, starts: np.ndarray, spheres: Spheres, b: int
) -> np.ndarray:
    own = slice(starts[b], starts[b + 1])
    out = _products(Z, P[own], spheres.alpha[own], spheres.gammas[b])
    for i in range(len(out)):
        out[i] = max(1 - 2 * out[i] + spheres.centre_norms[b], 0.0)
    return out


@compiled
def survey(
    P: np.ndarray, starts: np.ndarray, parents: np.ndarray, spheres: Spheres
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Measure each ball against the rows `P[parents[b, 0]:parents[b, 1]]` of its parent.

    Returns the balls' sizes and purities, and then, ball after ball, each parent row's squared distance
    over the squared radius: infinite if it is outside.
    """
    sizes, purities, used = np.zeros(len(parents)), np.zeros(len(parents)), 0
    depths = np.empty((parents[:, 1] - parents[:, 0]).sum())
    for b in range(len(parents)):
        first, last = parents[b, 0], parents[b, 1]
        reach, own = spheres.squared_radii[b] * (1 + SURFACE) + 1e-14, 0
        for j, squared in enumerate(_squared_distances(P[first:last], P, starts, spheres, b)):
            inside = squared <= reach
            sizes[b] += inside
            own += inside and starts[b] <= first + j < starts[b + 1]
            depths[used], used = squared / reach if inside else np.inf, used + 1
        purities[b] = own / sizes[b]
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
def distances(
    Z: np.ndarray, P: np.ndarray, starts: np.ndarray, spheres: Spheres, balls: np.ndarray
) -> np.ndarray:
    """[ball, row]: the distance from each row of Z to the centres of `balls`."""
    out = np.empty((len(balls), len(Z)))
    for place, b in enumerate(balls):
        for i, squared in enumerate(_squared_distances(Z, P, starts, spheres, b)):
            out[place, i] = np.sqrt(squared)
    return out


@compiled
def least_by_class(measure: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """[row, class]: the least of `measure[ball, row]` over the balls of each class."""
    out = np.full((measure.shape[1], classes), np.inf)
    for b in range(len(measure)):
        for i in range(len(out)):
            out[i, labels[b]] = min(out[i, labels[b]], measure[b, i])
    return out
