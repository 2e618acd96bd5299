"""Tuning a fuzzy SVM by cross-validation along warm-started paths."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import convolve1d
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.model_selection import check_cv
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import metrics
from .._progress import progress_bar
from .._stopping import Stop
from ..solver.dual import MEMORY_ROWS
from ._inputs import gamma_value
from ._pairs import Array
from .fuzzy_svc import FuzzySVC, MembershipLike
from .sweep import Candidate, expand, first_best

Split = tuple[NDArray[np.intp], NDArray[np.intp]]

# The default grid, chosen with the other defaults on tasks cut from the bundled tables.
CS = tuple(2.0**k for k in range(-3, 10, 2))
GAMMA_FACTORS = tuple(2.0**k for k in range(-6, 3, 2))

# Scores computed for all candidates at once. The rest go through scikit-learn's scorers, one model at a time.
_ON_LABELS = {
    name: metrics.ON_LABELS[name] for name in ("g_mean", "g_mean_pr", "accuracy", "balanced_accuracy")
}


class FuzzySVCCV(ClassifierMixin, BaseEstimator):
    """A `FuzzySVC` whose C, gamma, membership and margin ratio are chosen by cross-validation.

    Memberships are computed inside each training fold. Ties go to the smallest C, then the smallest gamma,
    then the membership and margin ratio listed first. The winner is refitted on all rows.

    Parameters
    ----------
    Cs : sequence of float or None
        `None` tries 1/8 to 512, in steps of a factor of 4.
    gammas : sequence of float or None
        `None` tries multiples of scikit-learn's `"scale"`, from 1/64 to 4.
    memberships : sequence
        Names, functions or `Membership` instances.
    margin_ratios : sequence of float
    smoothing : bool or "auto"
        Judge each candidate half by its own score and half by the scores around it along C, gamma and the
        margin ratio. With few minority rows the single highest score is often luck. `"auto"` does so unless
        `Cs` or `gammas` is given, in which case the highest score wins, as in `GridSearchCV`.
    cv : int, splitter or iterable of splits
        As in scikit-learn. A number of folds is lowered to the size of the smallest class.
    scoring : str or callable
        `"g_mean"`, `"g_mean_pr"`, or any single scorer that scikit-learn takes.
    n_jobs : int or None
        joblib workers, threads unless another backend is configured. The result does not depend on it.
    progress : bool
        Show a bar once the search has taken two seconds.
    kernel, degree, coef0, tol
        As in `FuzzySVC`.

    Attributes
    ----------
    best_params_, best_score_, best_index_, best_estimator_, cv_results_, n_splits_
        As in `GridSearchCV`, without the timings. With smoothing, `best_index_` has the highest
        `cv_results_["smoothed_test_score"]`, and `best_score_` is that candidate's own mean score.
    """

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
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Score every candidate, then refit the best. `groups` goes to the splitter."""
        table, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if self.smoothing not in (True, False, "auto"):
            raise ValueError(f"smoothing must be True, False or 'auto'; got {self.smoothing!r}.")
        splits, candidates = self._splits(table, labels, groups), self._candidates(table)
        model = FuzzySVC(kernel=self.kernel, degree=self.degree, coef0=self.coef0, tol=self.tol)
        scores = self._scores(model, table, labels, splits, candidates)

        mean = scores.mean(axis=0)
        smooth = self.Cs is None and self.gammas is None if self.smoothing == "auto" else self.smoothing
        merit = self._smoothed(mean, candidates) if smooth else mean
        self.best_index_, self.n_splits_ = first_best(merit), len(splits)
        self.best_params_, self.best_score_ = candidates[self.best_index_], float(mean[self.best_index_])
        self.cv_results_ = {
            "params": candidates,
            **{f"param_{name}": [c[name] for c in candidates] for name in candidates[0]},
            **{f"split{k}_test_score": row for k, row in enumerate(scores)},
            "mean_test_score": mean,
            **({"smoothed_test_score": merit} if smooth else {}),
            "std_test_score": scores.std(axis=0),
            "rank_test_score": rankdata(-np.nan_to_num(mean, nan=-np.inf).round(12), method="min").astype(
                int
            ),
        }
        self.best_estimator_ = model.set_params(**self.best_params_).fit(table, labels)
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

    def _candidates(self, X: Array) -> list[Candidate]:
        gammas: Any = (
            gamma_value("scale", X) * np.array(GAMMA_FACTORS) if self.gammas is None else self.gammas
        )
        Cs = CS if self.Cs is None else self.Cs
        grid = {
            "C": Cs,
            "gamma": gammas,
            "membership": self.memberships,
            "margin_ratio": self.margin_ratios,
        }
        for name, values in grid.items():
            if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
                raise ValueError(f"{name}s must be a list of at least one value; got {values!r}.")
        grid["C"] = np.unique(Cs).tolist()
        grid["gamma"] = sorted({gamma_value(gamma, X) for gamma in gammas})[
            : 1 if self.kernel == "linear" else None
        ]
        return expand(grid)

    def _smoothed(self, mean: Array, candidates: list[Candidate]) -> Array:
        shape = (len({c["C"] for c in candidates}), -1, len(self.memberships), len(self.margin_ratios))
        rising = np.argsort(self.margin_ratios, kind="stable")
        around = mean.reshape(shape)[..., rising]
        for axis in (0, 1, 3):  # memberships have no order, and so no neighbours
            around = convolve1d(around, [0.25, 0.5, 0.25], axis=axis, mode="nearest")
        around = around[..., np.argsort(rising)].ravel()
        return np.where(np.isnan(around), mean, (mean + around) / 2)

    def _splits(self, X: Array, y: NDArray[Any], groups: ArrayLike | None) -> list[Split]:
        classes, counts = np.unique(y, return_counts=True)
        if len(classes) < 2 or counts.min() < 2:
            found = dict(zip(classes.tolist(), counts.tolist(), strict=True))
            cause = "y has one class" if len(classes) < 2 else "a class has 1 sample"
            raise ValueError(
                f"Cross-validation needs two classes of two rows or more, but {cause}. Class counts: {found}."
            )
        cv = 5 if self.cv is None else self.cv
        cv = min(int(cv), int(counts.min())) if isinstance(cv, Integral) else cv
        return list(check_cv(cv, y, classifier=True).split(X, y, groups))

    def _scores(
        self, model: FuzzySVC, X: Array, y: NDArray[Any], splits: list[Split], candidates: list[Candidate]
    ) -> Array:
        """The score of each candidate (columns) on each split (rows)."""
        # A task computes its memberships once, so cut the gammas only as finely as workers and the bar need.
        gammas = np.unique([c["gamma"] for c in candidates], return_inverse=True)[1]
        parts = min(gammas.max() + 1, len(X) if len(X) > MEMORY_ROWS else effective_n_jobs(self.n_jobs))
        shares = [np.flatnonzero(gammas % parts == part) for part in range(parts)]
        tasks = [(k, share) for k in range(len(splits)) for share in shares]
        scores = np.empty((len(splits), len(candidates)))
        # In a tuple the data travels with each task. Dask keeps a bare array on one worker, which may die.
        data = X, y
        with Stop() as stop:
            job = delayed(stop.run)
            results = Parallel(self.n_jobs, prefer="threads", return_as="generator")(
                job(_score_split, model, data, splits[k], [candidates[i] for i in share], self.scoring)
                for k, share in tasks
            )
            results = progress_bar(results, len(tasks), "FuzzySVCCV", self.progress)
            for result, (k, share) in zip(results, tasks, strict=True):
                scores[k, share] = result
        return scores


def _score_split(
    model: FuzzySVC, data: tuple[Array, NDArray[Any]], rows: Split, candidates: list[Candidate], scoring: Any
) -> Array:
    (X, y), (train, test) = data, rows
    scoring = "accuracy" if scoring is None else scoring
    if not isinstance(scoring, str) and not callable(scoring):
        raise ValueError(f"scoring must be one name or one callable; got {scoring!r}.")
    if isinstance(scoring, str) and scoring in _ON_LABELS:
        return _ON_LABELS[scoring](y[test], model.sweep(X[train], y[train], X[test], candidates)[0])
    if scoring == "roc_auc" and len(np.unique(y)) == len(np.unique(y[test])) == 2:
        return metrics.auc(y[test], np.asarray(model.sweep(X[train], y[train], X[test], candidates)[1]))
    scorer, scores = get_scorer(scoring), np.empty(len(candidates))
    for index, fitted in model.fit_each(X[train], y[train], candidates):
        scores[index] = scorer(fitted, X[test], y[test])
    return scores
