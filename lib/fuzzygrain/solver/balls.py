"""The compiled loops of one layer. A search fits about a million small balls, so Python cannot.

`P` holds the layer's rows on the layer's attributes, parent after parent and, inside a parent, class
after class. Ball b describes `P[starts[b]:starts[b + 1]]`. `columns` is P transposed.
Kernels are Gaussian.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import compiled
from ..spatial.vectors import (
    LANES,
    Vector,
    first_lanes,
    largest,
    padded,
    power_of_two,
    spread,
    store,
    where,
)
from .batch import memory_for
from .dual import SINGLE_FIT_ROWS
from .path import set_up, walk
from .scaling import variance
from .sphere import centre_and_radius
from .state import BETA, DIAGONAL, HI, G, empty_state
from .state import P as TARGET
from .tiles import Array, Indices, pack_rbf, squared_gaps

BUDGET = 1e8  # estimated nanoseconds for one ball of a batch
SURFACE = 1e-6  # a squared distance this near the squared radius, relative to it, is on the surface


class Spheres(NamedTuple):
    """The spheres of a layer. `alpha` has an entry for each row of P, and the others for each ball."""

    gammas: np.ndarray
    alpha: np.ndarray
    centre_norms: np.ndarray
    squared_radii: np.ndarray


@compiled
def spreads(P: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The standard deviation of all the values in each ball's rows."""
    out, values = np.empty(len(starts) - 1), P.ravel()
    for b in range(len(out)):
        out[b] = np.sqrt(variance(values[starts[b] * P.shape[1] : starts[b + 1] * P.shape[1]]))
    return out


@compiled
def to_columns(X: Array, rows: Indices, attributes: Indices) -> Array:
    """[0, attribute, row] of X, with room for a vector to start at any row."""
    columns = np.empty((1, len(attributes), len(rows) + LANES))
    for k, attribute in enumerate(attributes):
        store(0.0, columns, 0, k, len(rows))
        for i in range(len(rows)):
            columns[0, k, i] = X[np.uint64(rows[i]), attribute]
    return columns


@compiled(fastmath={"contract"}, forceinline=True)
def _products(Z: Array, j: int, columns: Array, alpha: Array, support: Indices, gamma: float) -> Vector:
    """The inner products of Z's rows from j on with the centre Σ alphaᵢ φ(columnᵢ) over `support`."""
    rate, sums, zero = -gamma / math.log(2), spread(0.0), np.int64(0)
    for i in support:
        sums += alpha[i] * power_of_two(rate * squared_gaps(columns, zero, i, Z, zero, j, Z.shape[1]))
    return sums


@compiled
def enclose(P: Array, columns: Array, starts: np.ndarray, spheres: Spheres) -> np.ndarray:
    """Solve the dual with C = 1 for each ball into `spheres`, and say for which that worked."""
    solved, memory = np.zeros(len(starts) - 1, dtype=np.bool_), memory_for(starts)
    gammas, alpha, centre_norms, squared_radii = spheres
    stretch, report, support = np.ones(P.shape[1]), np.empty((1, 3)), np.empty(2, np.int64)
    for b in range(len(solved)):
        first, n = starts[b], starts[b + 1] - starts[b]
        if n > SINGLE_FIT_ROWS:
            continue
        state, farthest, seeds = empty_state(n), spread(0.0), support[: 2 if n == 2 else 1]
        for k in range(len(seeds)):
            seeds[k] = first + k
            alpha[first + k] = state[BETA, k] = 1 / len(seeds)
        for j in range(0, n, LANES):
            products, is_row = (
                _products(columns, first + j, columns, alpha, seeds, gammas[b]),
                first_lanes(n - j),
            )
            farthest = max(where(is_row, 1 - products, 0.0), farthest)
            store(products - 0.5, state, G, j)
            store(where(is_row, 1.0, 0.0), state, HI, j)
            store(0.5, state, TARGET, j)
            store(1.0, state, DIAGONAL, j)
        solved[b] = True  # one or two rows start at their optimum
        if n > 2:
            tiles, form, _ = pack_rbf(P[first : first + n], n, stretch, gammas[b])
            rows, factor = set_up(tiles, form, n, 1.0, memory)
            tol, found = 1e-9 * largest(farthest), alpha[first : first + n].reshape(1, n)
            solved[b] = walk(rows, factor, state, stretch[:0], tol, BUDGET, state[BETA, :n], found, report)
        centre_norms[b], squared_radii[b] = centre_and_radius(state, n, 1.0)
    return solved


@compiled
def _squared_distances(
    Z: Array, first: int, count: int, columns: Array, starts: np.ndarray, spheres: Spheres, b: int, out: Array
) -> None:
    """From Z's `count` rows from `first` on to the centre of ball b. `out` is padded."""
    gammas, alpha, centre_norms, _ = spheres
    support, size = np.empty(starts[b + 1] - starts[b], np.int64), 0
    for i in range(starts[b], starts[b + 1]):
        support[size] = i
        size += alpha[i] > 0
    for j in range(0, count, LANES):
        products = _products(Z, first + j, columns, alpha, support[:size], gammas[b])
        store(max(1 - 2 * products + centre_norms[b], 0.0), out, j)


@compiled
def survey(
    columns: Array, starts: np.ndarray, parents: np.ndarray, spheres: Spheres
) -> tuple[Array, Array, Array]:
    """Measure each ball against the rows `P[parents[b, 0]:parents[b, 1]]` of its parent.

    Returns the balls' sizes and purities, and then, ball after ball, each parent row's squared distance
    over the squared radius: infinite if it is outside.
    """
    total = used = 0
    for b in range(len(parents)):
        total += parents[b, 1] - parents[b, 0]
    sizes, purities = np.empty(len(parents)), np.empty(len(parents))
    depths = np.empty(total + LANES)
    for b in range(len(parents)):
        first, last = parents[b, 0], parents[b, 1]
        reach, size, own = spheres.squared_radii[b] * (1 + SURFACE) + 1e-14, 0, 0
        out, used = depths[used : used + last - first], used + last - first
        _squared_distances(columns, first, last - first, columns, starts, spheres, b, out)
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
def distances(Z: Array, columns: Array, starts: np.ndarray, spheres: Spheres, balls: np.ndarray) -> Array:
    """[ball, row]: the distance from each column of Z to the centres of `balls`."""
    count = Z.shape[2] - LANES
    out, squared = np.empty((len(balls), count)), np.empty(padded(count))
    for place in range(len(balls)):
        _squared_distances(Z, np.int64(0), count, columns, starts, spheres, balls[place], squared)
        radius = np.sqrt(spheres.squared_radii[balls[place]])
        for j in range(count):
            found = np.sqrt(squared[j])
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
