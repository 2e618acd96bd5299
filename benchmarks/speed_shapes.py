"""Default settings on awkward shapes: many classes, a linear kernel, and wide, tall or text-heavy tables."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, LinearSVC

from fuzzygrain import SMAOD, FuzzySVC, GranularSVDD, RarityEnsemble, read_table
from fuzzygrain.tables import load_collection

from . import speed_smaod
from .svm_tables import generated
from .targets import Target
from .timing import race

Rows = Iterator[dict[str, Any]]

CLASSES, LINEAR = "FuzzySVC.fit, 7 to 26 classes", "FuzzySVC.fit, linear kernel"
VOTING, NO_LOF = "FuzzySVC.predict, 7 to 26 classes", "FuzzySVC.fit, linear kernel, class weights only"
WIDE, CHOOSING = "FuzzySVC.fit, 100 × 5,000", "GranularSVDD.fit, 100 × 5,000"
TALL, DETECTING, READING = "GranularSVDD.predict, tall table", "A detector's fit, 100 × 5,000", "read_table"
TARGETS = {
    CLASSES: Target(each=2),
    LINEAR: Target(each=1),
    WIDE: Target(each=2),
    CHOOSING: Target(each=1),
    **dict.fromkeys([VOTING, NO_LOF, TALL, DETECTING, READING], Target()),
}


def fits(work: str, case: str, X: Any, y: Any, model: Any, peers: dict[str, Any]) -> list[dict[str, Any]]:
    model.fit(X, y)  # compiles
    calls = {name: partial(peer.fit, X, y) for name, peer in peers.items()}
    return race(work, case, partial(model.fit, X, y), calls)


def many_classes() -> Rows:
    tasks = load_collection("classification")
    for name in ("segment", "digits", "vowel", "letter"):
        X, y = minmax_scale(tasks[name].X), np.unique(tasks[name].y, return_inverse=True)[1]
        case = f"{name}, {len(X):,} × {X.shape[1]}, {y.max() + 1} classes"
        ours, peer = FuzzySVC(), SVC()
        yield from fits(CLASSES, case, X, y, ours, {"SVC": peer})
        for rows, words in (X, "every row"), (X[:1], "one row"):
            calls = [partial(model.predict, rows) for model in (ours, peer)]
            yield from race(VOTING, f"{case}, {words}", calls[0], {"SVC": calls[1]})


def linear(rows: int = 20_000) -> Rows:
    for overlapping in (True, False):
        case, X, y = generated(rows, 20, overlapping)
        model, peers = FuzzySVC(kernel="linear"), {"LinearSVC": LinearSVC()}
        yield from fits(LINEAR, case, X, y, model, peers)
        weighted = {"LinearSVC": LinearSVC(class_weight="balanced")}
        yield from fits(NO_LOF, case, X, y, FuzzySVC(kernel="linear", membership="balanced"), weighted)
        accuracy = model.score(X, y)
        (row,) = fits(LINEAR, f"{case}, values up to 10⁶", 1e6 * X, y, model, peers)
        yield row | {"accuracy_lost": accuracy - model.score(1e6 * X, y)}


def wide(columns: int = 5000) -> Rows:
    forest = {"random forest": RandomForestClassifier(random_state=0)}
    for overlapping in (True, False):
        case, X, y = generated(100, columns, overlapping)
        yield from fits(WIDE, case, X, y, FuzzySVC(), {"SVC": SVC()})
        yield from fits(CHOOSING, case, X, y, GranularSVDD(), forest)
    peers = {"isolation forest": lambda: IsolationForest(random_state=0).fit(X).score_samples(X)}
    for detector in SMAOD, RarityEnsemble:
        yield from race(DETECTING, detector.__name__, partial(detector().fit(X).fit, X), peers)


def tall(rows: int = 20_000) -> Rows:
    case, X, y = generated(2 * rows, 5, overlapping=True)
    ours, forest = GranularSVDD(), RandomForestClassifier(random_state=0, n_jobs=-1)
    calls = [partial(model.fit(X[:rows], y[:rows]).predict, X[rows:]) for model in (ours, forest)]
    assert np.mean(calls[0]() == calls[1]()) > 0.8
    yield from race(TALL, f"{case}, half to fit", calls[0], {"random forest": calls[1]})


def reading(cells: int = 200_000) -> Rows:
    shapes = {"tall": (cells // 2, 2, 0), "wide": (100, cells // 100, 0), "text": (cells // 20, 0, 20)}
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in shapes.items():
            path, table = Path(folder, f"{name}.csv"), speed_smaod.generated(*shape)
            table.to_csv(path, index=False, encoding="utf-8")
            assert read_table(path).shape == table.shape
            case = f"{name}, {len(table):,} × {table.shape[1]:,}"
            yield from race(
                READING, case, partial(read_table, path), {"pandas.read_csv": partial(pd.read_csv, path)}
            )


def run() -> list[dict[str, Any]]:
    return [*many_classes(), *linear(), *wide(), *tall(), *reading()]
