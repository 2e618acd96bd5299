"""One layer of balls: an SVDD for each class in each parent, all on the same attributes."""

import numpy as np

from ...qp.kernels import Kernel
from ...solver import balls, fit_sphere
from ...solver.balls import CENTRE_NORM, GAMMA, PURITY, SIZE, SPREAD, SQUARED_RADIUS
from ...solver.dual import SINGLE_FIT_ROWS


class Layer:
    """The balls of `rows` of the table (X, y), which is sorted by class; `parent` groups those rows.

    Ball b has the class `labels[b]` and describes `rows[starts[b]:starts[b + 1]]`. Its centre has the
    entries `ends[b]:ends[b + 1]` of `alpha` and of `rows[support]`.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        attributes: tuple[int, ...],
        rows: np.ndarray,
        parent: np.ndarray,
        C: float,
        bandwidth: float | str,
        solver: str,
    ) -> None:
        self.attributes, self.rows = np.array(attributes), rows
        points, starts, self._parents, spheres = balls.arrange(X, y, rows, parent, self.attributes)
        spheres[GAMMA] = _gammas(starts, spheres[SPREAD], len(attributes), bandwidth)
        alpha, batch = np.zeros(len(rows)), solver == "auto" and C >= 1
        for b in balls.enclose(points, starts, spheres, alpha).tolist() if batch else range(len(starts) - 1):
            own = slice(starts[b], starts[b + 1])
            _solve_alone(points[own], spheres[:, b], alpha[own], C, solver)
        self._depths = balls.survey(points, starts, self._parents, spheres, alpha)
        self.starts, self._spheres = starts, spheres
        self.gammas, self.sizes, self.purities = spheres[GAMMA], spheres[SIZE], spheres[PURITY]
        self.labels, self.support = y[rows[starts[:-1]]], alpha.nonzero()[0]
        self.alpha, self._vectors = alpha[self.support], points.take(self.support, axis=0)
        self.ends = self.support.searchsorted(starts)

    def radii(self, numbers: np.ndarray | int) -> np.ndarray:
        return np.sqrt(self._spheres[SQUARED_RADIUS, numbers])

    def children(self, impure: np.ndarray, refinement: str) -> tuple[np.ndarray, np.ndarray]:
        """The next layer's `rows` and `parent`."""
        places, parent = balls.pass_down(self._parents, self._depths, impure, refinement == "literal")
        if refinement == "pool":
            return np.sort(self.rows[places]), np.zeros_like(parent)
        return self.rows[places], parent

    def distances(self, Z: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """[ball, row]: distances to the centres of these balls. Z is scaled, and has every attribute."""
        new = Z.take(self.attributes, axis=1)
        return balls.distances(new, self._vectors, self.alpha, self.ends, self._spheres, numbers)


def _gammas(
    starts: np.ndarray, spreads: np.ndarray, width: int, bandwidth: float | str
) -> np.ndarray | float:
    if not isinstance(bandwidth, str):
        return bandwidth
    # Equal values have no spread; take the width of the whole range.
    n, t = starts[1:] - starts[:-1], np.where(spreads < 1e-12, 1.0, spreads)
    if bandwidth == "paper_gamma":
        return 1 / (n * t)
    return (n * t) ** 2 / 2 if bandwidth == "paper_sigma" else 1 / (width * t**2)


def _solve_alone(points: np.ndarray, facts: np.ndarray, alpha: np.ndarray, C: float, solver: str) -> None:
    """Fill in one ball's `alpha` and its column of `spheres`."""
    alpha[:] = 0
    if (points == points[0]).all():
        alpha[0] = facts[CENTRE_NORM] = 1.0
        return
    bound = min(C, 1.0) if C * len(points) > 1 else 1.0  # too few rows to leave any outside
    # In a large ball the last digits can cost thousands of tiny support vectors, and barely move it.
    tol = 1e-6 if len(points) <= SINGLE_FIT_ROWS else 1e-3
    sphere = fit_sphere(points, Kernel("rbf", facts[GAMMA]), bound, tol=tol, backend=solver)
    alpha[sphere.support] = sphere.alpha
    facts[CENTRE_NORM], facts[SQUARED_RADIUS] = sphere.centre_norm, sphere.radius**2
