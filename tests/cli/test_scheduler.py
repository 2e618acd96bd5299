import socket

from distributed import Client, LocalCluster, get_task_stream

from fuzzygrain.cli import main

SEARCH = """
from fuzzygrain import FuzzySVC
from fuzzygrain.study.comparison import Tuned, compare
from fuzzygrain.study.exhibits import Exhibits
from fuzzygrain.tables import load_task
page = Exhibits(size=size, out=out)
methods = {name: Tuned(FuzzySVC(membership=name), {"C": [1, 100]}) for name in ["uniform", "lof"]}
result = compare(methods, {"haberman": load_task("haberman_died")}, folds=4, n_jobs=-1)
page.table(result.scores, "1", "Every fold.")
"""


def test_a_dask_cluster_does_the_work_and_gives_the_same_bytes(checkout):
    checkout.add("01_a", SEARCH)
    assert main(["reproduce"]) == 0
    local = checkout.files()
    assert len(local["figures/01_a/table_1.csv"].splitlines()) == 1 + 2 * 2 * 4
    (checkout.root / "figures/01_a/table_1.csv").unlink()
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(**options, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster, set_as_default=False) as client,
        get_task_stream(client) as tasks,
    ):
        assert main(["reproduce", "--scheduler", cluster.scheduler_address]) == 0
    assert tasks.data
    assert checkout.files() == local


def test_a_cluster_without_workers_is_refused_rather_than_waited_for(checkout, capsys):
    checkout.add("01_a")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert main(["reproduce", "--scheduler", cluster.scheduler_address]) == 1
    assert "has no workers" in capsys.readouterr().err


def test_a_scheduler_that_is_not_there_gets_one_line(checkout, capsys, monkeypatch):
    monkeypatch.setattr("fuzzygrain.cli.reproduce.CLUSTER_TIMEOUT", 0.3)
    checkout.add("01_a")
    with socket.socket() as ours:  # a port of our own, on which nothing listens
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert main(["reproduce", "--scheduler", address]) == 1
    assert capsys.readouterr().err == f"fuzzygrain: no Dask scheduler answers at {address}\n"
