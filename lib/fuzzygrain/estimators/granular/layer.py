"""One layer of balls: an SVDD for each class in each parent, all on the same attributes."""

import numpy as np

from ...qp.kernels import Kernel
from ...solver import fit_sphere
from ...solver.balls import (
    Spheres,
    arrange,
    distances,
    enclose,
    pass_down,
    spreads,
    survey,
    to_columns,
)
from ...solver.dual import SINGLE_FIT_ROWS


class Layer:
    """The balls of `rows` of the table (X, y), which is sorted by class; `parent` groups those rows.

    Ball b has the class `labels[b]` and describes `rows[starts[b]:starts[b + 1]]`.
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
        P, classes = X.take(self.attributes, axis=1).take(rows, axis=0), y[rows]
        self.starts, self._parents = arrange(classes, parent)
        self.labels = classes[self.starts[:-1]]
        columns = to_columns(X, rows, self.attributes)
        spheres = _solve(P, columns, self.starts, _gammas(P, self.starts, bandwidth), C, solver)
        self.sizes, self.purities, self._depths = survey(columns, self.starts, self._parents, spheres)
        support = spheres.alpha.nonzero()[0]
        self.support = rows[support]
        self._vectors = to_columns(X, self.support, self.attributes)
        self.ends, self.spheres = (
            support.searchsorted(self.starts),
            spheres._replace(alpha=spheres.alpha[support]),
        )
        self.radii = np.sqrt(spheres.squared_radii)

    def children(self, impure: np.ndarray, refinement: str) -> tuple[np.ndarray, np.ndarray]:
        """The next layer's `rows` and `parent`."""
        places, parent = pass_down(self._parents, self._depths, impure, refinement == "literal")
        if refinement == "pool":
            return np.sort(self.rows[places]), np.zeros_like(parent)
        return self.rows[places], parent

    def distances(self, Z: np.ndarray, balls: np.ndarray) -> np.ndarray:
        """[ball, row]: distances to the centres of `balls`. Z is scaled, and has every attribute."""
        columns = to_columns(Z, np.arange(len(Z)), self.attributes)
        return distances(columns, self._vectors, self.ends, self.spheres, balls)


def _gammas(P: np.ndarray, starts: np.ndarray, bandwidth: float | str) -> np.ndarray:
    if not isinstance(bandwidth, str):
        return np.full(len(starts) - 1, float(bandwidth))
    n, t = starts[1:] - starts[:-1], spreads(P, starts)
    t[t < 1e-12] = 1.0  # equal values have no spread; take the width of the whole range
    if bandwidth == "paper_gamma":
        return 1 / (n * t)
    return (n * t) ** 2 / 2 if bandwidth == "paper_sigma" else 1 / (P.shape[1] * t**2)


def _solve(
    P: np.ndarray, columns: np.ndarray, starts: np.ndarray, gammas: np.ndarray, C: float, solver: str
) -> Spheres:
    """Every ball's sphere: the small ones in one batch, and the others one by one."""
    spheres = Spheres(gammas, np.zeros(len(P)), np.zeros(len(gammas)), np.zeros(len(gammas)))
    batch = solver == "auto" and C >= 1
    solved = enclose(P, columns, starts, spheres) if batch else np.zeros(len(gammas), dtype=bool)
    for b in (~solved).nonzero()[0]:
        rows, own = P[starts[b] : starts[b + 1]], spheres.alpha[starts[b] : starts[b + 1]]
        own[:] = 0
        if (rows == rows[0]).all():
            own[0] = spheres.centre_norms[b] = 1.0
            continue
        bound = min(C, 1.0) if C * len(rows) > 1 else 1.0  # too few rows to leave any outside
        # In a large ball the last digits can cost thousands of tiny support vectors, and barely move it.
        tol = 1e-6 if len(rows) <= SINGLE_FIT_ROWS else 1e-3
        sphere = fit_sphere(rows, Kernel("rbf", gammas[b]), bound, tol=tol, backend=solver)
        own[sphere.support] = sphere.alpha
        spheres.centre_norms[b], spheres.squared_radii[b] = sphere.centre_norm, sphere.radius**2
    return spheres
