"""Tuning a fuzzy SVM by cross-validation along warm-started paths."""

from collections.abc import Callable, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import convolve1d
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from .._progress import progress_bar
from .._stopping import Stop
from ..solver.dual import MEMORY_ROWS
from ..solver.scaling import ScaledKernel
from ._inputs import Kernels, row_weights
from ._legs import Leg, can_hold_out
from ._pairs import Array
from ._scoring import Scoring
from ._search import Rows, Search, Shared, Split, share_tables
from .fuzzy_svc import FuzzySVC, MembershipLike
from .sweep import Candidate, expand, first_best

Task = tuple[Shared, list[Leg]]

MOST_SPLITS = 10  # that share a table, since each holds a copy of its training rows

# The default grid, chosen with the other defaults on tasks cut from the bundled tables.
CS = tuple(2.0**k for k in range(-3, 10, 2))
GAMMA_FACTORS = tuple(2.0**k for k in range(-6, 3, 2))


class FuzzySVCCV(ClassifierMixin, BaseEstimator):
    """A `FuzzySVC` whose C, gamma, membership and margin ratio are chosen by cross-validation.

    Memberships are computed inside each training fold. Ties in G-mean go to the best balanced accuracy.
    Other ties go to the smallest C, then the smallest gamma, then the membership and margin ratio listed
    first. The winner is refitted on all rows.

    Parameters
    ----------
    Cs : sequence of float or None
        `None` tries 1/8 to 512, in steps of a factor of 4.
    gammas : sequence of float or None
        `None` tries multiples of `"scale"`, from 1/64 to 4, on columns that are min-max scaled.
    memberships : sequence
        Names, functions or `Membership` instances.
    margin_ratios : sequence of float
    smoothing : bool or "auto"
        Judge each candidate half by its own score and half by the scores around it along C, gamma and the
        margin ratio. With few minority rows the single highest score is often luck. `"auto"` does so unless
        `Cs` or `gammas` is given, in which case the highest score wins, as in `GridSearchCV`.
    cv : int, splitter or iterable of splits
        As in scikit-learn. A number of folds keeps each of `groups` in one fold, and is lowered to the
        rows or groups of the smallest class. If a test fold lacks a class, as in leave-one-out, the
        predictions of all folds are scored together.
    scoring : str or callable
        `"g_mean"`, `"g_mean_pr"`, or any single scorer that scikit-learn takes.
    n_jobs : int or None
        joblib workers, threads unless another backend is configured. The result does not depend on it.
    progress : bool
        Show a bar once the search has taken two seconds.
    kernel, degree, coef0, scale_columns, tol
        As in `FuzzySVC`.

    Attributes
    ----------
    best_params_, best_score_, best_index_, best_estimator_, cv_results_, n_splits_
        As in `GridSearchCV`, without the timings. With smoothing, `best_index_` has the highest
        `cv_results_["smoothed_test_score"]`, and `best_score_` is that candidate's own mean score.
        `best_params_` includes `scale_columns=True` if its gamma refers to scaled columns. Where the
        predictions are scored together, the scores of single splits are NaN.
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        *,
        Cs: Sequence[float] | None = None,
        gammas: Sequence[float | str] | None = None,
        memberships: Sequence[MembershipLike] = ("lof_balanced", "balanced", "lof"),
        margin_ratios: Sequence[float] = (1.0, 0.7, 0.5, 0.35, 0.2),
        smoothing: bool | str = "auto",
        cv: Any = 5,
        scoring: str | Callable[..., float] | None = "g_mean",
        n_jobs: int | None = None,
        progress: bool = True,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        scale_columns: bool | str = "auto",
        tol: float = 1e-6,
    ) -> None:
        self.Cs = Cs
        self.gammas = gammas
        self.memberships = memberships
        self.margin_ratios = margin_ratios
        self.smoothing = smoothing
        self.cv = cv
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.progress = progress
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.scale_columns = scale_columns
        self.tol = tol

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Score every candidate, then refit the best. `sample_weight` weighs the fits and the scores."""
        table, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if self.smoothing not in (True, False, "auto"):
            raise ValueError(f"smoothing must be True, False or 'auto'; got {self.smoothing!r}.")
        weights = row_weights(sample_weight, len(table))
        # Every fold uses the whole table's scaling, so that a gamma means the same in each and in the refit.
        kernels = Kernels(table[weights > 0])
        splits, candidates = self._splits(table, labels, groups, weights > 0), self._candidates(kernels)
        model = FuzzySVC(kernel=self.kernel, degree=self.degree, coef0=self.coef0, tol=self.tol)
        search = Search(
            table, labels, None if sample_weight is None else weights, kernels, Scoring(self.scoring)
        )
        scores, means = self._scores(search, model, splits, candidates)

        smooth = self.Cs is None and self.gammas is None if self.smoothing == "auto" else self.smoothing
        merits = [self._smoothed(values, candidates) for values in means] if smooth else means
        mean, merit = means[0], merits[0]
        self.best_index_, self.n_splits_ = first_best(*merits), len(splits)
        self.best_params_, self.best_score_ = candidates[self.best_index_], float(mean[self.best_index_])
        self.cv_results_ = {
            "params": candidates,
            **{f"param_{name}": [c.get(name, False) for c in candidates] for name in candidates[-1]},
            **{f"split{k}_test_score": row for k, row in enumerate(scores)},
            "mean_test_score": mean,
            **({"smoothed_test_score": merit} if smooth else {}),
            "std_test_score": scores.std(axis=0),
            "rank_test_score": rankdata(-np.nan_to_num(mean, nan=-np.inf).round(12), method="min").astype(
                int
            ),
        }
        self.best_estimator_ = model.set_params(**self.best_params_).fit(table, labels, sample_weight)
        self.classes_ = model.classes_
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The decision values of the best model."""
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.decision_function(validate_data(self, X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predictions of the best model."""
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.predict(validate_data(self, X, reset=False))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The best model's score by `scoring`, as in `GridSearchCV`."""
        check_is_fitted(self, "best_estimator_")
        table = validate_data(self, X, reset=False)
        return Scoring(self.scoring).of_model(self.best_estimator_, table, np.ravel(y), sample_weight)

    def _candidates(self, kernels: Kernels) -> list[Candidate]:
        gammas, factors = (["scale"], GAMMA_FACTORS) if self.gammas is None else (self.gammas, (1.0,))
        Cs = CS if self.Cs is None else self.Cs
        grid: dict[str, Any] = {
            "C": Cs,
            "gamma": gammas,
            "membership": self.memberships,
            "margin_ratio": self.margin_ratios,
        }
        for name, values in grid.items():
            if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
                raise ValueError(f"{name}s must be a list of at least one value; got {values!r}.")
        grid["C"] = np.unique(Cs).tolist()
        found = [kernels.of(self, gamma) for gamma in gammas]
        widths = sorted(
            {(isinstance(k, ScaledKernel), k.gamma * factor) for k in found for factor in factors}
        )
        grid["gamma"] = widths[:1] if self.kernel == "linear" else widths
        candidates = expand(grid)
        for candidate in candidates:
            scaled, candidate["gamma"] = candidate["gamma"]
            if scaled:
                candidate["scale_columns"] = True
        return candidates

    def _smoothed(self, mean: Array, candidates: list[Candidate]) -> Array:
        shape = (len({c["C"] for c in candidates}), -1, len(self.memberships), len(self.margin_ratios))
        rising = np.argsort(self.margin_ratios, kind="stable")
        around = mean.reshape(shape)[..., rising]
        for axis in (0, 1, 3):  # memberships have no order, and so no neighbours
            around = convolve1d(around, [0.25, 0.5, 0.25], axis=axis, mode="nearest")
        around = around[..., np.argsort(rising)].ravel()
        return np.where(np.isnan(around), mean, (mean + around) / 2)

    def _splits(self, X: Array, y: NDArray[Any], groups: Any, kept: NDArray[np.bool_]) -> list[Split]:
        """The rows to train and to test on, among those `kept`."""
        check_consistent_length(y, groups)
        cv = 5 if self.cv is None else self.cv
        by_group = groups is not None and isinstance(cv, Integral)
        units = np.unique(np.ravel(groups), return_inverse=True)[1] if by_group else np.arange(len(y))
        counts = {c: len(np.unique(units[kept & (y == c)])) for c in np.unique(y[kept]).tolist()}
        if len(counts) < 2 or min(counts.values()) < 2:
            unit = "group" if by_group else "sample"
            cause = "y has one class" if len(counts) < 2 else f"a class has 1 {unit}"
            raise ValueError(
                f"Cross-validation needs two classes of two {unit}s or more, but {cause}. Counts: {counts}."
            )
        if isinstance(cv, Integral):
            cv = min(int(cv), *counts.values())
        splitter = StratifiedGroupKFold(cv) if by_group else check_cv(cv, y, classifier=True)
        rows, splits = np.arange(len(y)), []
        for train, test in splitter.split(X, y, groups):
            if kept[test].any():
                splits.append((rows[train][kept[train]], rows[test][kept[test]]))
        if len({label for _, test in splits for label in np.unique(y[test])}) < 2:
            raise ValueError("The test folds of cv must hold at least two classes between them.")
        return splits

    def _scores(
        self, search: Search, model: FuzzySVC, splits: list[Split], candidates: list[Candidate]
    ) -> tuple[Array, Array]:
        """Each candidate's score on each split, and its overall score followed by any tie-breaker."""
        tested = np.concatenate([test for _, test in splits])
        classes = np.unique(search.y[tested])
        pooled = search.scoring.can_pool and any(
            len(np.unique(search.y[t])) < len(classes) for _, t in splits
        )
        tasks, shares = self._tasks(model, splits, candidates, len(search.y), len(np.unique(search.y)))
        results = list(chain(*self._run(search.outputs if pooled else search.scores, tasks)))
        by_share = [results[start : start + len(splits)] for start in range(0, len(results), len(splits))]
        order = np.argsort(np.concatenate(shares))
        if pooled:
            means = np.hstack([search.pooled_scores(tested, outputs) for outputs in by_share])[:, order]
            return np.full((len(splits), len(candidates)), np.nan), means
        scores = np.concatenate(by_share, axis=-1)[..., order]
        return scores[:, 0], scores.mean(axis=0)

    def _tasks(
        self, model: FuzzySVC, splits: list[Split], candidates: list[Candidate], n: int, classes: int
    ) -> tuple[list[Task], list[Rows]]:
        """The candidates are cut into shares by gamma. The tasks go through the splits, share after share."""
        # Several memberships use each kernel row often enough within a split.
        together = len(self.memberships) == 1 and can_hold_out(model, n, classes)
        tables = list(share_tables(splits, MOST_SPLITS if together else 1))
        workers = effective_n_jobs(self.n_jobs)
        # A task computes its memberships once, so cut the gammas only as finely as workers and the bar need.
        gammas = np.unique([c["gamma"] for c in candidates], return_inverse=True)[1]
        parts = min(gammas.max() + 1, n if n > MEMORY_ROWS else max(workers, n // (2000 * len(tables))))
        shares = [np.flatnonzero(gammas % parts == part) for part in range(parts)]
        pieces = [piece for shared in tables for piece in shared.cut(-(-workers // (parts * len(tables))))]
        plans = [model._legs([candidates[i] for i in share]) for share in shares]
        return [(piece, legs) for legs in plans for piece in pieces], shares

    def _run(self, work: Callable[..., Any], tasks: list[Task]) -> list[Any]:
        try:
            parallel = Parallel(self.n_jobs, prefer="threads", return_as="generator")
        except ValueError:  # the multiprocessing backend gives its results only at the end
            parallel = Parallel(self.n_jobs)
        with Stop() as stop:
            results = parallel(delayed(stop.run)(work, *task) for task in tasks)
            return list(progress_bar(results, len(tasks), "FuzzySVCCV", self.progress))
