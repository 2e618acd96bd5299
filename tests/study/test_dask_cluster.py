"""A real scheduler and two worker processes on the loopback interface."""

import os
import time

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

from fuzzygrain import FuzzySVCCV, compare

distributed = pytest.importorskip("distributed")

TABLES = {f"table {i}": make_classification(90, 4, weights=[0.75], random_state=i) for i in range(3)}
GRID = {"C": [1.0, 30.0], "gamma": [0.3, 3.0]}


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def signing(folder, die_at=None):
    """A membership that notes which worker ran it. The `die_at`-th call ends its worker, once."""
    parent = os.getpid()

    def membership(X, y):
        if os.getpid() != parent:
            (folder / f"{os.getpid()}-{time.monotonic_ns()}.call").touch()
            if die_at and len(list(folder.glob("*.call"))) >= die_at:
                try:
                    (folder / "died").touch(exist_ok=False)
                    os._exit(1)
                except FileExistsError:
                    pass
        return 1 / np.bincount(y)[y] * len(y) / 2

    return membership


def workers_used(folder):
    return {path.name.split("-")[0] for path in folder.glob("*.call")}


def test_a_search_finds_the_same_even_when_a_worker_dies(client, tmp_path):
    X, y = TABLES["table 0"]
    search = FuzzySVCCV(Cs=GRID["C"], gammas=GRID["gamma"], memberships=["lof", signing(tmp_path, die_at=3)])
    local = search.fit(X, y).cv_results_["mean_test_score"]
    with joblib.parallel_config(backend="dask"):
        np.testing.assert_array_equal(search.fit(X, y).cv_results_["mean_test_score"], local)
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("die_at", [None, 12])
def test_a_comparison_gives_the_same_tables_even_when_a_worker_dies(client, tmp_path, die_at):
    client.wait_for_workers(2, timeout=60)  # one may still be restarting
    methods = {"LOF-FSVM": "lof", "mine": signing(tmp_path, die_at)}
    local = compare(methods, TABLES, grid=GRID, folds=4, progress=False)
    with joblib.parallel_config(backend="dask"):
        remote = compare(methods, TABLES, grid=GRID, folds=4, progress=False)
    pd.testing.assert_frame_equal(remote.scores, local.scores, check_exact=True)
    assert remote.latex() == local.latex()
    assert len(workers_used(tmp_path)) >= 2
    assert (tmp_path / "died").exists() == bool(die_at)
