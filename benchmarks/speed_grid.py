"""The LOF paper's 16 × 16 grid with 5 folds. Everyone gets every core and balanced class weights."""

from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from fuzzygrain import FuzzySVCCV

from .svm_tables import generated, real
from .targets import Target
from .timing import race, svm_peers

GRID, LOOP = "FuzzySVCCV against GridSearchCV", "FuzzySVCCV against a precomputed loop"
TARGETS = {GRID: Target(mean=50, each=15), LOOP: Target(each=10)}
CS, GAMMAS = 2.0 ** np.arange(16), 2.0 ** np.arange(-15, 1)


def ours(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    search = FuzzySVCCV(
        Cs=CS,
        gammas=GAMMAS,
        memberships=["balanced"],
        margin_ratios=[1],
        scoring="accuracy",
        n_jobs=-1,
        progress=False,
    )
    return search.fit(X, y).cv_results_["mean_test_score"]


def grid_search(model: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return GridSearchCV(model, {"C": CS, "gamma": GAMMAS}, n_jobs=-1).fit(X, y).cv_results_["mean_test_score"]


def _along_c(
    inside: np.ndarray, across: np.ndarray, gamma: float, y: np.ndarray, truth: np.ndarray
) -> list[float]:
    K, K_test = np.exp(-gamma * inside), np.exp(-gamma * across)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        models = (SVC(C=C, kernel="precomputed", class_weight="balanced").fit(K, y) for C in CS)
        return [float(np.mean(model.predict(K_test) == truth)) for model in models]


def precomputed_loop(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One distance matrix a fold and one kernel a gamma, on threads, since libsvm releases the GIL."""
    scores = []
    for train, test in StratifiedKFold(5).split(X, y):
        inside, across = (cdist(X[rows], X[train], "sqeuclidean") for rows in (train, test))
        jobs = (delayed(_along_c)(inside, across, gamma, y[train], y[test]) for gamma in GAMMAS)
        scores.append(Parallel(-1, prefer="threads")(jobs))
    return np.mean(scores, axis=0).T.ravel()


def run() -> list[dict[str, Any]]:
    tasks = [
        real(name)
        for name in ("newthyroid_2", "haberman_died", "ionosphere_bad", "vehicle_saab", "yeast_me3")
    ]
    tasks += [
        generated(1500, 10, overlapping=True),
        real("abalone_young"),
        generated(5000, 20, overlapping=False),
    ]
    models = {name: svc(class_weight="balanced") for name, svc in svm_peers().items()}
    if "intelex" in models:
        models["intelex"].set_params(n_jobs=1)  # the search already fills the cores
    for model in models.values():  # starts the worker processes
        GridSearchCV(model, {"C": CS}, n_jobs=-1).fit(*tasks[0][1:])
    rows = []
    for case, X, y in tasks:
        expected = ours(X, y)

        def agreeing(call: Any, expected: np.ndarray = expected) -> None:
            # Not every cell: the peers stop earlier, and can misplace the intercept.
            assert np.median(np.abs(call() - expected)) < 0.005

        searches = {
            name: partial(agreeing, partial(grid_search, model, X, y)) for name, model in models.items()
        }
        rows += race(GRID, case, partial(ours, X, y), searches)
        rows += race(
            LOOP, case, partial(ours, X, y), {"libsvm": partial(agreeing, partial(precomputed_loop, X, y))}
        )
    return rows
