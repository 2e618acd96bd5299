"""A whole script that imports an estimator and fits it, beside the same script with scikit-learn's."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any

from .targets import Target
from .timing import rows_of, seconds

PREPARED = "A first script after `make env` or `fuzzygrain compile`"
FIRST, OTHERS = "A first FuzzySVC script after pip alone", "Other first scripts after pip alone"
TARGETS = {PREPARED: Target(each=1 / 3), FIRST: Target(each=1 / 3), OTHERS: Target()}
PEERS = {
    "FuzzySVC": ("sklearn.svm", "SVC"),
    "GranularSVDD": ("sklearn.ensemble", "RandomForestClassifier"),
    "SMAOD": ("sklearn.ensemble", "IsolationForest"),
    "RarityEnsemble": ("sklearn.ensemble", "IsolationForest"),
}
SCRIPT = """
from sklearn.datasets import load_breast_cancer
from {0} import {1}
{1}().fit(*load_breast_cancer(return_X_y=True))
"""


def python_time(cache: str, *arguments: str) -> float:
    env = os.environ | {"NUMBA_CACHE_DIR": cache}
    return seconds(partial(subprocess.run, [sys.executable, *arguments], env=env, check=True), patience=1e-9)


def run() -> list[dict[str, Any]]:
    prepared, cold = [], []
    with tempfile.TemporaryDirectory() as filled:
        python_time(filled, "-m", "fuzzygrain", "compile")
        for name, (module, peer) in PEERS.items():
            ours = SCRIPT.format("fuzzygrain", name)
            theirs = {peer: python_time(filled, "-c", SCRIPT.format(module, peer))}
            prepared += rows_of(PREPARED, name, python_time(filled, "-c", ours), theirs)
            with tempfile.TemporaryDirectory() as empty:
                cold += rows_of(
                    FIRST if name == "FuzzySVC" else OTHERS, name, python_time(empty, "-c", ours), theirs
                )
    return prepared + cold
