"""The rivals of our defaults that need setting up, for the notebooks, the report and the benchmarks."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor, NearestNeighbors

from ..estimators._legs import Leg, Outputs, sweep_split
from ..estimators._search import Search, Shared
from ..estimators._training import Training
from ..estimators.fuzzy_svc_cv import CS, GAMMA_FACTORS, FuzzySVCCV
from ..estimators.granular_svdd import GranularSVDD
from ..estimators.rarity_ensemble import RarityEnsemble
from ..estimators.smaod import SMAOD
from ..spatial.votes import SHARPNESS
from .encoding import Encoder


def svm_grid(X: np.ndarray) -> dict[str, Sequence[float]]:
    """The values of C and gamma that `FuzzySVCCV()` tries on X, whose columns run from 0 to 1."""
    return {"C": CS, "gamma": [factor / (X.shape[1] * X.var()) for factor in GAMMA_FACTORS]}


def class_weighted_svc() -> FuzzySVCCV:
    """`SVC(class_weight="balanced")`, with C and gamma tuned by G-mean."""
    return FuzzySVCCV(memberships=["balanced"], margin_ratios=[1.0], smoothing=False, progress=False)


class SmoteSearch(FuzzySVCCV):
    """The search of `FuzzySVCCV`, with SMOTE applied to the training rows of every fit.

    With `memberships=["uniform"]` it tunes SMOTE and a plain SVM on the same grid, thresholds and folds.
    It takes two classes, of which the later is the rare one, and no groups or weights.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:  # type: ignore[override]
        counts = np.unique(y, return_counts=True)[1]
        # Once the classes are equal, the margin ratio favours the later one.
        if len(counts) != 2 or counts[1] > counts[0]:
            raise ValueError("SmoteSearch needs two classes, of which the later is the rare one.")
        super().fit(X, y)
        self.best_estimator_.fit(*_oversampled(np.asarray(X, dtype=float), np.asarray(y)))
        return self

    def _scores(self, search: Search, *plan: Any) -> tuple[np.ndarray, np.ndarray]:
        return super()._scores(_OversampledSearch(**vars(search)), *plan)


class _OversampledSearch(Search):
    def outputs(self, shared: Shared, legs: list[Leg]) -> list[Outputs]:
        """The new rows are in no shared table."""
        return [sweep_split(self._training(train), self.X[test], legs) for train, test in shared.splits]

    def _training(self, rows: NDArray[np.intp]) -> Training:
        return Training(*_oversampled(self.X[rows], self.y[rows]), None, self.kernels)


def _oversampled(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from imblearn.over_sampling import SMOTE

    rare_rows = int(np.unique(y, return_counts=True)[1].min())
    return SMOTE(k_neighbors=min(5, rare_rows - 1), random_state=0).fit_resample(X, y)


def vote_alone() -> KNeighborsClassifier:
    """The neighbour vote of `GranularSVDD()`, on all the attributes and with no balls."""
    return KNeighborsClassifier(GranularSVDD().n_neighbors, weights=_vote_weights)


def _vote_weights(distances: np.ndarray) -> np.ndarray:
    return np.exp(-SHARPNESS * (distances / np.maximum(distances[:, -1:], 1e-12)) ** 2)


def detectors(seed: int = 0) -> dict[str, Callable[[pd.DataFrame], np.ndarray]]:
    """Functions from a table to one score per row, higher for stranger rows. Rivals get it encoded."""
    from pyod.models.ecod import ECOD
    from pyod.models.hbos import HBOS

    rivals = {
        "isolation forest": lambda Z: -IsolationForest(random_state=seed).fit(Z).score_samples(Z),
        "LOF": _lof,
        "kNN": lambda Z: NearestNeighbors(n_neighbors=5).fit(Z).kneighbors()[0][:, -1],
        "ECOD": lambda Z: ECOD().fit(Z).decision_scores_,
        "HBOS": lambda Z: HBOS().fit(Z).decision_scores_,
    }

    def on_encoded(rival: Callable[[np.ndarray], np.ndarray]) -> Callable[[pd.DataFrame], np.ndarray]:
        def score(X: pd.DataFrame) -> np.ndarray:
            Z = Encoder().fit_transform(X)
            return rival(Z[:, np.ptp(Z, axis=0) > 0])

        return score

    return {
        "RarityEnsemble": lambda X: RarityEnsemble(random_state=seed).fit(X).outlier_factor_,
        "SMAOD": lambda X: SMAOD().fit(X).outlier_factor_,
        **{name: on_encoded(rival) for name, rival in rivals.items()},
    }


def _lof(Z: np.ndarray) -> np.ndarray:
    """scikit-learn's LOF on the distinct rows, since duplicates send its scores towards infinity."""
    distinct, copies = np.unique(Z, axis=0, return_inverse=True)
    model = LocalOutlierFactor(min(20, len(distinct) - 1)).fit(distinct)
    return -model.negative_outlier_factor_[copies.ravel()]
