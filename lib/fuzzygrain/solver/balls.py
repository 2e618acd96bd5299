"""The compiled loops of one layer. A search fits about a million small balls, so Python cannot.

A layer's `points` are its rows on its attributes, parent after parent and, inside a parent, class after
class. Ball b describes `points[starts[b]:starts[b + 1]]`. `spheres` has a column for each ball.
Kernels are Gaussian.
"""

import math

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
    squared_gaps,
    store,
    where,
)
from .batch import memory_for
from .dual import SINGLE_FIT_ROWS
from .path import walk
from .rows import set_up
from .scaling import variance
from .sphere import centre_and_radius
from .state import BETA, DIAGONAL, HI, G, P, empty_state
from .tiles import Array, Indices, pack_rbf

SPREAD, GAMMA, CENTRE_NORM, SQUARED_RADIUS, SIZE, PURITY = range(6)  # the rows of `spheres`
BUDGET = 1e8  # estimated nanoseconds for one ball of a batch
SURFACE = 1e-6  # a squared distance this near the squared radius, relative to it, is on the surface


@compiled
def arrange(
    X: Array, y: Indices, rows: Indices, parent: Indices, attributes: Indices
) -> tuple[np.ndarray, ...]:
    """The balls for `rows` of (X, y) that came from the balls `parent`.

    Returns `points`, `starts`, each ball's parent as a range of points, and `spheres` with the standard
    deviation of all the values in each ball.
    """
    n, width = len(rows), len(attributes)
    points, starts, parents = np.empty((n, width)), np.empty(n + 1, np.intp), np.empty((n, 2), np.intp)
    count = first = 0
    for i in range(n):
        for k in range(width):
            points[i, k] = X[np.uint64(rows[i]), np.uint64(attributes[k])]
        if i and parent[i] != parent[i - 1]:
            first = i
        if i == first or y[rows[i]] != y[rows[i - 1]]:
            starts[count], parents[count, 0] = i, first
            count += 1
    starts[count] = last = n
    spheres = np.zeros((6, count))
    for b in range(count - 1, -1, -1):
        parents[b, 1], spheres[SPREAD, b] = last, np.sqrt(variance(points[starts[b] : starts[b + 1]].ravel()))
        if starts[b] == parents[b, 0]:
            last = starts[b]
    return points, starts[: count + 1].copy(), parents[:count].copy(), spheres


@compiled
def _columns(points: Array) -> Array:
    """[0, attribute, point], with room for a vector to start at any point."""
    columns = np.empty((1, points.shape[1], len(points) + LANES))
    for k in range(points.shape[1]):
        store(0.0, columns, 0, k, len(points))
        for i in range(len(points)):
            columns[0, k, i] = points[i, k]
    return columns


@compiled(fastmath={"contract"}, forceinline=True)
def _products(
    columns: Array, j: int, vectors: Array, alpha: Array, start: int, stop: int, gamma: float
) -> Vector:
    """The inner products of `columns` from j on with the centre Σ alphaᵢ φ(vectorᵢ) over `start:stop`."""
    rate, sums, zero = -gamma / math.log(2), spread(0.0), np.int64(0)
    for i in range(start, stop):
        if alpha[i]:
            gaps = squared_gaps(vectors, zero, i, columns, zero, j, columns.shape[1])
            sums += alpha[i] * power_of_two(rate * gaps)
    return sums


@compiled
def enclose(points: Array, starts: Indices, spheres: Array, alpha: Array) -> Indices:
    """Solve each ball's dual with C = 1 into `spheres` and `alpha`. Returns the large and the hard."""
    columns, memory, left, count = _columns(points), memory_for(starts), np.empty(len(starts), np.intp), 0
    stretch, report = np.ones(points.shape[1]), np.empty((1, 3))
    for b in range(len(starts) - 1):
        first, n, gamma = starts[b], starts[b + 1] - starts[b], spheres[GAMMA, b]
        left[count] = b
        if n > SINGLE_FIT_ROWS:
            count += 1
            continue
        state, farthest, seeds = empty_state(n), spread(0.0), 2 if n == 2 else 1
        for k in range(seeds):
            alpha[first + k] = state[BETA, k] = 1 / seeds
        for j in range(0, n, LANES):
            products = _products(columns, first + j, columns, alpha, first, first + seeds, gamma)
            farthest = max(where(first_lanes(n - j), 1 - products, 0.0), farthest)
            store(products - 0.5, state, G, j)
            store(where(first_lanes(n - j), 1.0, 0.0), state, HI, j)
            store(0.5, state, P, j)
            store(1.0, state, DIAGONAL, j)
        if n > 2:  # one or two rows start at their optimum
            tiles, form, _ = pack_rbf(points[first : first + n], n, stretch, gamma)
            rows, factor = set_up(tiles, form, n, 1.0, memory)
            tol, found = 1e-9 * largest(farthest), alpha[first : first + n].reshape(1, n)
            count += 1 - walk(rows, factor, state, stretch[:0], tol, BUDGET, state[BETA, :n], found, report)
        spheres[CENTRE_NORM, b], spheres[SQUARED_RADIUS, b] = centre_and_radius(state, n, 1.0)
    return left[:count]


@compiled(forceinline=True)
def _squared_distances(
    columns: Array, j: int, vectors: Array, alpha: Array, ends: Indices, spheres: Array, b: int
) -> Vector:
    """From `columns`, j on, to the centre of ball b, whose vectors are `ends[b]:ends[b + 1]`."""
    products = _products(columns, j, vectors, alpha, ends[b], ends[b + 1], spheres[GAMMA, b])
    return max(1 - 2 * products + spheres[CENTRE_NORM, b], 0.0)


@compiled
def survey(points: Array, starts: Indices, parents: Indices, spheres: Array, alpha: Array) -> Array:
    """Measure each ball against the points of its parent, and write its size and purity.

    Returns, ball after ball, each such point's squared distance over the squared radius, or infinity outside.
    """
    total = used = 0
    for b in range(len(parents)):
        total += parents[b, 1] - parents[b, 0]
    columns, depths = _columns(points), np.empty(total + LANES)
    for b in range(len(parents)):
        first, last = parents[b, 0], parents[b, 1]
        for j in range(first, last, LANES):
            store(
                _squared_distances(columns, j, columns, alpha, starts, spheres, b), depths, used + j - first
            )
        reach, size, own = spheres[SQUARED_RADIUS, b] * (1 + SURFACE) + 1e-14, 0, 0
        for j in range(first, last):
            inside = depths[used] <= reach
            size += inside
            own += inside & (starts[b] <= j) & (j < starts[b + 1])
            depths[used], used = depths[used] / reach if inside else np.inf, used + 1
        spheres[SIZE, b], spheres[PURITY, b] = size, own / size
    return depths


@compiled
def pass_down(
    parents: np.ndarray, depths: np.ndarray, impure: np.ndarray, every: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The points inside impure balls, ball after ball, and the ball that takes each.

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
def distances(
    new: Array, support: Array, alpha: Array, ends: Indices, spheres: Array, balls: Indices
) -> Array:
    """[ball, row]: the distance from each of the points `new` to the centres of `balls`."""
    columns, vectors = _columns(new), _columns(support)
    out, squared = np.empty((len(balls), len(new))), np.empty(padded(len(new)))
    for place, b in enumerate(balls):
        for j in range(0, len(new), LANES):
            store(_squared_distances(columns, j, vectors, alpha, ends, spheres, b), squared, j)
        radius = np.sqrt(spheres[SQUARED_RADIUS, b])
        for j in range(len(new)):
            found = np.sqrt(squared[j])
            # A row often lies on several surfaces. That is a tie, which rounding must not decide.
            out[place, j] = radius if abs(found - radius) <= SURFACE * radius + 1e-7 else found
    return out


@compiled
def lower_to_least(measure: Array, labels: Indices, out: Array) -> None:
    """Lower out[row, class] to the least of `measure[ball, row]` over the balls of that class."""
    for b in range(len(measure)):
        for i in range(len(out)):
            out[i, labels[b]] = min(out[i, labels[b]], measure[b, i])
