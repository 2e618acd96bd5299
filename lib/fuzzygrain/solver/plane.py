"""The weighted SVM on the shared dual: β = yα, p = y, 0 ≤ α ≤ C s."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from .. import qp
from ..qp.kernels import Kernel
from .dual import MEMORY_ROWS, Dual, Scratch, Solutions, box
from .linear import solve_primal
from .state import EPS
from .sums import Linear, kernel_sums
from .tiles import Array, plain

BACKENDS = ("auto", "cvxpy")
QUICK_COLUMNS, MOST_COLUMNS = 150, 2_000  # up to which w is quicker to find than β, and affordable


@dataclass(frozen=True)
class Plane:
    """The decision function Σ coefᵢ k(x, vectorᵢ) + intercept."""

    kernel: Kernel
    support: NDArray[np.intp]
    vectors: Array
    coef: Array
    intercept: float
    normal: Array | None  # see `Path`

    def decision(self, X: ArrayLike) -> Array:
        if self.normal is not None:
            return Linear(self.normal)(X) + self.intercept
        return kernel_sums(self.kernel, X, self.vectors, self.coef) + self.intercept


class Path(NamedTuple):
    """One row for each value of C."""

    coef: Array  # yα
    intercepts: Array
    slacks: Array  # see `snap`
    normals: Array | None  # a linear kernel's w, with the digits that Σ coefᵢ·xᵢ loses on large values


class Planes:
    """SVMs on one labelled table and kernel, for any memberships and values of C."""

    def __init__(
        self,
        X: Array,
        signs: Array,
        kernel: Kernel,
        tol: float = 1e-6,
        backend: str = "auto",
        scratch: Scratch | None = None,
    ) -> None:
        check_backend(backend, len(X))
        self.signs, self.tol, self.backend = signs, tol, backend
        self.origin, self.linear = origin_for(kernel, X), kernel.name == "linear"
        self.dual = Dual(X - self.origin if self.linear else X, kernel, scratch)

    def path(self, s: Array, Cs: Sequence[float] | Array) -> Path:
        """The solutions for the memberships `s` and the rising `Cs`."""
        X, y, Cs, normals = self.dual.X, self.signs, np.asarray(Cs, dtype=float), None
        check_bounds(s, Cs)
        if self.backend == "cvxpy":
            K = self.dual.kernel(X)
            answers = [qp.svm_dual(K, y, C, s) for C in Cs]
            coef = np.array([np.where(np.isin(np.arange(len(y)), a.support), a.coef, 0) for a in answers])
            intercepts, slacks = np.array([answer.b for answer in answers]), np.zeros(len(Cs))
        else:
            if self.linear and self._suits_primal(Cs[-1] * s.sum()):
                found, normals = solve_primal(X, y, s, Cs, self.tol)
            else:
                state = self.dual.start(y, *box(Cs[0] * s * y))
                found = self.dual.solve(state, self.tol, Cs[1:] / Cs[:-1])
            warn_unless_converged(found)
            coef, intercepts, slacks = found.beta, found.intercepts, found.slack(self.tol)
        if not self.linear:
            return Path(coef, intercepts, slacks, None)
        normals = np.einsum("ci,ij->cj", coef, X) if normals is None else normals
        return Path(coef, intercepts - np.einsum("cj,j->c", normals, self.origin), slacks, normals)

    def _suits_primal(self, total_bound: float) -> bool:
        """Whether the table is tall, or its values so large that rounding could drown the dual."""
        rows, columns = self.dual.X.shape
        drowned = EPS * self.dual.top * total_bound > 1e-6
        return columns <= (MOST_COLUMNS if drowned else QUICK_COLUMNS if rows > MEMORY_ROWS else 0)


def fit_plane(
    X: ArrayLike,
    signs: ArrayLike,
    bounds: ArrayLike,
    kernel: Kernel,
    tol: float = 1e-6,
    backend: str = "auto",
) -> Plane:
    """The SVM with labels `signs` (±1) and 0 ≤ αᵢ ≤ `bounds`ᵢ."""
    X = plain(X)
    planes = Planes(X, plain(signs), kernel, tol, backend)
    (coef,), (intercept,), _, normals = planes.path(plain(bounds), [1.0])
    support, normal = np.flatnonzero(coef), None if normals is None else normals[0]
    return Plane(kernel, support, X[support], coef[support], float(intercept), normal)


def snap(decisions: Array, slacks: Array) -> Array:
    """Decision values within the solver's error of −1, 0 or 1 become exactly that.

    Every copy of a free support vector lies on a margin. Those rows tie, and the error must not rank them.
    """
    exact = np.rint(decisions).clip(-1, 1)
    return np.where(np.abs(decisions - exact) <= slacks, exact, decisions)


def origin_for(kernel: Kernel, X: Array) -> Array:
    """A linear model can be fitted around any origin, and around the mean it loses the fewest digits."""
    return X.mean(axis=0) if kernel.name == "linear" else np.zeros(X.shape[1])


def check_backend(backend: str, n: int) -> None:
    """Refuse an unknown solver, or a table too large for it."""
    if backend not in BACKENDS:
        raise ValueError(f"solver must be one of {', '.join(BACKENDS)}; got {backend!r}.")
    if backend == "cvxpy":
        qp.check_size(n)


def check_bounds(s: Array, Cs: Array) -> None:
    if not float(Cs[-1]) * float(s.max()) < 1e100:
        raise ValueError("C times a row's weight must be below 1e100.")


def warn_unless_converged(found: Solutions) -> None:
    if not found.converged.all():
        warnings.warn(
            "The solver could not reach its tolerance. "
            "Scale the columns (for example with MinMaxScaler), or lower C.",
            ConvergenceWarning,
            stacklevel=2,
        )
