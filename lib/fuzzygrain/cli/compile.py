"""`fuzzygrain compile`: fill numba's cache now, so that no first fit has to wait for it."""

import argparse
import time

import numpy as np
from joblib import Parallel, delayed

from .. import SMAOD, SVDD, FuzzySVC, GranularSVDD, RarityEnsemble, local_outlier_factor, self_information
from .._threads import thread_count
from ..qp.kernels import Kernel
from ..solver import fit_plane


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> None:
    print("Compiling the inner loops. The first time, this takes about half a minute.", flush=True)
    started = time.perf_counter()
    # numba compiles on one core, so two processes each take a half. The solver's users wait for the solver.
    with Parallel(min(2, thread_count())) as processes:
        for stage in STAGES:
            processes(delayed(use)() for use in stage)
    print(f"Ready after {time.perf_counter() - started:.0f} s.")


def _table(rows: int, columns: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    return np.random.default_rng(0).random((rows, columns)), np.arange(rows) % classes


def _use_solver() -> None:
    X, y = _table(40, 3)
    fit_plane(X, 2.0 * y - 1, np.ones(len(y)), Kernel()).decision(X)


def _use_searches() -> None:
    X, y = _table(1200, 3)
    local_outlier_factor(X, 5)
    self_information(X, y, 0.1)
    for detector in SMAOD().fit(X), RarityEnsemble().fit(X):
        detector.predict(X[:1])
        detector.predict(X)


def _use_planes() -> None:
    X, y = _table(40, 3, classes=3)
    FuzzySVC(membership="mutual_distance").fit(X, y)
    for size in 1, 1e9:
        FuzzySVC(kernel="linear").fit(size * X, y)
    FuzzySVC().fit(*_table(2100, 1))
    SVDD().fit(X)


def _use_balls() -> None:
    X, y = _table(40, 40)
    for model in GranularSVDD.paper(), GranularSVDD():
        model.fit(X, y).predict(X)


STAGES = ((_use_solver, _use_searches), (_use_planes, _use_balls))
