"""The fuzzy support vector classifier: LOF-FSVM, IFD-FSVM and their baselines in one estimator."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from .._threads import map_blocks
from ..memberships import Membership
from ..solver.plane import snap
from ._inputs import positive
from ._legs import Leg, Outputs, fit_legs, sweep_split
from ._pairs import Array, join, pairs_of_classes, winners
from ._training import CPath, Training

MembershipLike = str | Membership | Callable[[Any, Any], ArrayLike] | ArrayLike
Candidate = Mapping[str, Any]
BLOCK_VALUES = 500_000  # decisions of pairs, or kernel values, that a thread works on at once


class FuzzySVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier in which each row has a membership sᵢ, and the margins may be unequal.

    The primal minimises ‖w‖²/(1 + λ) + C Σ sᵢξᵢ, with margin λ for the majority and 1 for the minority.
    The dual maximises Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ subject to Σαᵢyᵢ = 0 and 0 ≤ αᵢ ≤ C sᵢ, whatever λ is.
    More than two classes are fitted one against one, and each pair finds its own minority by count.

    Parameters
    ----------
    C : float
        The cost of a margin error for a row of membership 1.
    kernel : {"rbf", "linear", "poly"}
    gamma : float, "scale" or "auto"
    degree : int
    coef0 : float
        The kernel's parameters, as in scikit-learn's `SVC`.
    scale_columns : bool or "auto"
        Whether an RBF or polynomial kernel, and the memberships, see each column min-max scaled. `"auto"`
        scales when `gamma` is `"scale"`, so that any other `gamma` refers to the columns as given.
    membership : str, Membership, callable or array
        A name from `fuzzygrain.memberships.NAMES` (the papers' own are `"lof"` and `"mutual_distance"`),
        a `Membership`, a function `(X, y) -> weights`, or one weight for each training row.
    margin_ratio : float
        λ. Below 1, the boundary moves toward the majority.
    solver : {"auto", "cvxpy"}
        `"cvxpy"` solves the reference formulation in `fuzzygrain.qp`, for at most 3,000 rows.
    tol : float
        The largest violation of the optimality conditions, in units of the margin.

    Attributes
    ----------
    membership_ : ndarray
        Each training row's membership; with more than two classes, its mean over the pairs.
    support_, support_vectors_ : ndarray
        The support vectors, as indices into the training rows and as rows.
    dual_coef_, intercept_ : ndarray
        One row for each pair of classes, whose decision is Σ dual_coef·k(x, vector) + intercept.
    kernel_ : qp.Kernel
        The kernel, with `gamma` as a number. It takes rows as given, and does any scaling itself.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        scale_columns: bool | str = "auto",
        membership: MembershipLike = "lof_balanced",
        margin_ratio: float = 1.0,
        solver: str = "auto",
        tol: float = 1e-6,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scale_columns = scale_columns
        self.membership = membership
        self.margin_ratio = margin_ratio
        self.solver = solver
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit. A weight multiplies its row's membership, and weight 0 leaves the row out altogether."""
        table, labels = validate_data(self, X, y, skip_check_array=_are_clean(X, y), dtype=np.float64)
        C, ratio = positive("C", self.C), positive("margin_ratio", self.margin_ratio)
        training = Training(table, labels, sample_weight)
        path = training.path(self, self.gamma, np.array([C]))
        return self._adopt(training, path, 0, ratio)

    def decision_function(self, X: ArrayLike) -> Array:
        """Positive for `classes_[1]`. With more than two classes, a score for each."""
        check_is_fitted(self, "intercept_")
        table = validate_data(self, X, skip_check_array=_is_clean(X), dtype=np.float64, reset=False)

        def decide(start: int, stop: int) -> Array:
            sums = snap(self._sums(table[start:stop]) + self._b, self._slacks) - self._b
            return join(self._stretch * sums + self.intercept_, len(self.classes_))

        if len(self.classes_) == 2:
            return decide(0, len(table))
        block = 64 + BLOCK_VALUES // max(len(self.support_), len(self.intercept_))
        return np.concatenate(map_blocks(decide, len(table), block))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        return winners(self.decision_function(X), self.classes_)

    @property
    def dual_coef_(self) -> Array:
        """[pair, support vector]. Most are 0 if the classes are many, so the model keeps only the rest."""
        check_is_fitted(self, "intercept_")
        coef = np.zeros((len(self.intercept_), len(self.support_)))
        numbers = pairs_of_classes(len(self.classes_))[0][self._codes]
        np.put_along_axis(coef.T, numbers, self._stretch * self._coef, axis=1)
        return coef

    def sweep(self, X: ArrayLike, y: ArrayLike, X_new: ArrayLike, candidates: Sequence[Candidate]) -> Outputs:
        """The labels and, for two classes, decision values that each candidate's fit gives on `X_new`.

        A candidate is a dict of parameters. Memberships are shared across `gamma` and kernel values across
        memberships, the solver walks along `C`, and `margin_ratio` costs nothing. This estimator stays
        as it is.
        """
        new = np.asarray(X_new) if _is_clean(X_new) else check_array(X_new, dtype=np.float64)
        training = _training(X, y)
        if new.shape[1] != training.X.shape[1]:
            raise ValueError(f"Expected rows of {training.X.shape[1]} values; got shape {new.shape}.")
        return sweep_split(training, new, self._legs(candidates))

    def fit_each(
        self, X: ArrayLike, y: ArrayLike, candidates: Sequence[Candidate]
    ) -> Iterator[tuple[int, Self]]:
        """A fitted copy for each candidate, with the candidate's index, sharing work as `sweep` does."""
        return fit_legs(_training(X, y), self._legs(candidates))

    def _with(self, parameters: Candidate) -> Self:
        return clone(self).set_params(**clone(dict(parameters), safe=False))

    def _legs(self, candidates: Sequence[Candidate]) -> list[Leg]:
        """The candidates, grouped into walks along C. Those of one gamma come together."""
        models: dict[Hashable, Self] = {}
        by_gamma: dict[Any, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, candidate in enumerate(candidates):
            others = {k: v for k, v in candidate.items() if k not in ("C", "gamma", "margin_ratio")}
            key = (*others, *map(_identity, others.values()))
            if key not in models:
                models[key] = self._with(others) if others else self
            by_gamma[candidate.get("gamma", self.gamma)][key].append(index)
        Cs = np.array([positive("C", c.get("C", self.C)) for c in candidates])
        ratios = np.array(
            [positive("margin_ratio", c.get("margin_ratio", self.margin_ratio)) for c in candidates]
        )
        return [
            Leg(
                models[key],
                gamma,
                *np.unique(Cs[indices], return_inverse=True),
                ratios[indices],
                np.array(indices),
            )
            for gamma, by_model in by_gamma.items()
            for key, indices in by_model.items()
        ]

    def _adopt(self, training: Training, path: CPath, step: int, ratio: float) -> Self:
        fit, (self._stretch, shift) = path.at(step), training.unequal_margins(ratio)
        self.classes_, self.n_features_in_ = training.classes, training.X.shape[1]
        self.kernel_, self.membership_ = fit.kernel, fit.membership
        self.support_, self.support_vectors_ = fit.support, fit.vectors
        self.intercept_ = self._stretch * fit.intercepts + shift
        self._b, self._slacks = fit.intercepts, fit.slacks
        self._sums, self._codes, self._coef = fit.sums(), fit.codes, fit.coef
        return self


def _is_clean(X: Any) -> bool:
    """Whether X can skip scikit-learn's checks, which cost a third of a small fit."""
    is_table = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
    return is_table and bool(np.isfinite(X).all())


def _are_clean(X: Any, y: Any) -> bool:
    return _is_clean(X) and type(y) is np.ndarray and y.shape == (len(X),) and y.dtype.kind in "biu"


def _training(X: Any, y: Any) -> Training:
    return Training(X, y) if _are_clean(X, y) else Training(*check_X_y(X, y, dtype=np.float64))


def _identity(value: Any) -> Hashable:
    return value if isinstance(value, str | int | float) else (id(value),)
