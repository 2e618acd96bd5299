"""One training table, and the work that all the fuzzy SVMs fitted to it can share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets

from ..memberships import Balanced, LocalOutlier, Membership, Uniform, resolve
from ..memberships.base import shares_of_class
from ..qp.kernels import Kernel
from ..solver import Expansion, Linear, Planes
from ..solver.batch import solve_planes
from ..solver.dual import Dual, Scratch
from ..solver.plane import Path, check_backend, check_bounds
from ..solver.scaling import ScaledKernel
from ._inputs import Kernels, positive, row_weights
from ._pairs import Array, Pairs, PairSums


@dataclass(frozen=True)
class CPath:
    """One membership and kernel, solved for several values of C with equal margins."""

    kernel: Kernel
    membership: Array
    support: NDArray[np.intp]  # the rows that are support vectors for any C and pair
    vectors: Array
    codes: NDArray[np.intp]  # their classes
    coef: Array  # (support vector, C, rival of its class)
    intercepts: Array  # (C, pair)
    slacks: Array  # (C, pair)
    normals: Array | None  # (C, pair, column): a linear kernel's w

    def at(self, step: int) -> "CPath":
        """The solution for one value of C, with no axis for C."""
        used = self.coef[:, step].any(axis=1)
        own = slice(None) if used.all() else used
        rows = (self.support[own], self.vectors[own], self.codes[own], self.coef[own, step])
        normals = None if self.normals is None else self.normals[step]
        return CPath(self.kernel, self.membership, *rows, self.intercepts[step], self.slacks[step], normals)

    def sums(self) -> Callable[[Array], Array]:
        """A function of new rows that gives the decisions less their intercepts: (row, C, pair)."""
        if self.normals is not None:
            return Linear(self.normals)
        if not len(self.coef):
            return Linear(np.zeros((*self.intercepts.shape, self.vectors.shape[1])))
        if self.intercepts.shape[-1] == 1:  # one pair, so the vectors need not be parted by class
            return Expansion(self.kernel, self.vectors, self.coef)
        return PairSums(self.kernel, self.vectors, self.codes, self.coef)


class Training:
    """A training table, split into pairs of classes once for any number of fits."""

    def __init__(
        self,
        X: Array,
        y: NDArray[Any],
        sample_weight: ArrayLike | None = None,
        kernels: Kernels | None = None,
    ) -> None:
        if y.dtype.kind not in "biu":  # whole numbers always pass, and the check costs a fifth of a small fit
            check_classification_targets(y)
        self.X, self.y, self.weights = X, y, row_weights(sample_weight, len(X))
        self.kept = np.flatnonzero(self.weights)
        self.kernels = kernels or Kernels(self._rows(self.kept))
        self.pairs = Pairs(y, self.kept)
        self.classes = self.pairs.classes
        self._scratch = Scratch()
        self._known_memberships: dict[tuple[Any, bool], Array] = {}
        self._last_planes: dict[tuple[Any, ...], Planes] = {}

    def unequal_margins(self, ratio: Any) -> tuple[Any, Array]:
        """λ only stretches and shifts the decision function of equal margins (notebook 02 proves it)."""
        return (1 + ratio) / 2, (self.pairs.minority_sides - 0.5) * (1 - ratio)

    def path(self, model: Any, gamma: Any, Cs: Array) -> CPath:
        """The solutions for a `FuzzySVC`'s settings, but with this gamma and these rising values of C."""
        tol, pairs, n = positive("tol", model.tol), self.pairs, len(self.X)
        check_backend(model.solver, int(pairs.sizes.max()))
        kernel = self.kernels.of(model, gamma)
        s = self.memberships(model, kernel)
        found = self._solve(s * self.weights[pairs.rows], Cs, kernel, tol, model.solver)
        used = np.flatnonzero(found.coef.any(axis=0))
        rows, rivals = pairs.rows[used], len(self.classes) - 1
        support = np.flatnonzero(np.bincount(rows))
        stacked = np.zeros((len(support), len(Cs), rivals))
        stacked[support.searchsorted(rows), :, pairs.rivals[used]] = found.coef.T[used]
        mean, vectors = np.bincount(pairs.rows, s, n) / rivals, self.X.take(support, axis=0)
        return CPath(kernel, mean, support, vectors, pairs.codes[support], stacked, *found[1:])

    def _solve(self, s: Array, Cs: Array, kernel: Kernel, tol: float, solver: str) -> Path:
        """Every pair: the small ones in a batch, and the others one by one."""
        pairs, linear = self.pairs, kernel.name == "linear"
        coef, (intercepts, slacks) = np.empty((len(Cs), len(s))), np.empty((2, len(Cs), len(pairs)))
        normals = np.empty((*intercepts.shape, self.X.shape[1])) if linear else None
        left = np.arange(len(pairs))
        if len(pairs) > 1 and solver == "auto" and not linear:
            check_bounds(s, Cs)
            dual, places = Dual(self._rows(self.kept), kernel), np.cumsum(self.weights > 0)[pairs.rows] - 1
            found = solve_planes(dual, places, pairs.starts, pairs.signs, s, Cs, tol)
            coef, intercepts, slacks = found.beta, found.intercepts.T, found.slack(tol).T
            left = left[~found.converged.all(axis=1)]
        for k in left.tolist():
            # With two classes, the next membership at this gamma finds the kernel rows already computed.
            span, key = pairs.spans[k], (k, kernel, tol, solver)
            planes = self._last_planes.get(key) or Planes(
                self._rows(pairs.rows[span]), pairs.signs[span], kernel, tol, solver, self._scratch
            )
            self._last_planes = {key: planes}
            coef[:, span], intercepts[:, k], slacks[:, k], normal = planes.path(s[span], Cs)
            if normals is not None:
                normals[:, k] = normal
        return Path(coef, intercepts, slacks, normals)

    def _rows(self, rising: NDArray[np.intp]) -> Array:
        return self.X if len(rising) == len(self.X) else self.X.take(rising, axis=0)

    def memberships(self, model: Any, kernel: Kernel) -> Array:
        """One for each entry of `pairs`. Those that do not need the kernel serve every gamma."""
        key, spec, pairs = (model, isinstance(kernel, ScaledKernel)), model.membership, self.pairs
        if key in self._known_memberships:
            return self._known_memberships[key]
        if not isinstance(spec, str) and not callable(spec) and np.ndim(spec) > 0:
            return self._given(spec)
        rule = resolve(spec)
        if rule.needs_kernel:
            return self._pair_by_pair(rule, self.X, kernel)
        scales = isinstance(kernel, ScaledKernel) and not rule.needs_units
        X = self.X
        if scales:
            X = self.kernels.scaled if self.kernels.X is X else self.kernels.scaling(X)
        if (alone := _class_by_class(rule, X, pairs)) is not None:
            found = pairs.checked(alone[pairs.rows] * np.repeat(pairs.sizes / 2, pairs.sizes))
        else:
            found = self._pair_by_pair(rule, X, None)
        self._known_memberships[key] = found
        return found

    def _pair_by_pair(self, rule: Membership, X: Array, kernel: Kernel | None) -> Array:
        """The rule gets copies, so that a user's rule cannot change the training rows."""
        pairs, found = self.pairs, []
        for k, span in enumerate(pairs.spans):
            rows = pairs.rows[span]
            weights = rule.weights(X[rows], self.y[rows], pairs.minority(k), kernel)
            found.append(np.asarray(weights, dtype=float))
            if found[-1].shape != rows.shape:
                first, second = pairs.labels(k)
                raise ValueError(
                    f"The membership has the wrong length: classes {first!r} and {second!r} have "
                    f"{len(rows)} rows, but it has shape {found[-1].shape}."
                )
        return pairs.checked(np.concatenate(found))

    def _given(self, membership: ArrayLike) -> Array:
        values = np.asarray(membership, dtype=float)
        if values.shape != (len(self.X),):
            raise ValueError(
                f"The membership has the wrong length: shape {values.shape} for {len(self.X)} rows. "
                "In cross-validation, give a function (X, y) -> weights."
            )
        return self.pairs.checked(values[self.pairs.rows])


def _class_by_class(rule: Membership, X: Array, pairs: Pairs) -> Array | None:
    """Each row's share of its class, if the rule, like the default, makes that the same in every pair."""
    inner, s = resolve(rule.membership) if type(rule) is Balanced else None, np.ones(len(X))
    if type(inner) is LocalOutlier and inner.both_classes and inner.k is not None:
        for code in range(len(pairs.classes)):
            rows = np.flatnonzero(pairs.codes == code)
            s[rows] = inner.of_class(X.take(rows, axis=0), len(rows))
    elif type(inner) is not Uniform:
        return None
    return shares_of_class(s, pairs.codes + 1)
