"""Machine code cached on disk is reused, but never after a source that went into it has changed."""

import shutil
import subprocess
import sys
from pathlib import Path

from fuzzygrain import _jit
from fuzzygrain.cli import main

PACKAGE = Path(_jit.__file__).parent
HEAD = "from .._jit import compiled\n"


def test_a_change_in_another_file_reaches_the_caller(tmp_path):
    solver = tmp_path / "tiny" / "solver"
    solver.mkdir(parents=True)
    shutil.copy(_jit.__file__, solver.parent)
    caller = HEAD + "from .inner import inner\n@compiled\ndef outer(): return inner()"
    (solver / "outer.py").write_text(caller, encoding="utf-8")

    def run(value):
        (solver / "inner.py").write_text(HEAD + f"@compiled\ndef inner(): return {value}", encoding="utf-8")
        code = "from tiny.solver.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, encoding="utf-8")

    assert [run(value).split() for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_the_cache_key_covers_every_file_that_compiles():
    compiling = [path for path in PACKAGE.rglob("*.py") if b"@compiled" in path.read_bytes()]
    assert {path.parent.relative_to(PACKAGE).as_posix() for path in compiling} == set(_jit.FOLDERS)


def test_a_loop_compiles_where_nothing_can_be_cached():
    space = {}
    exec("def double(x): return 2 * x", space)  # like a read-only install, it has no place for a cache
    assert _jit.compiled(space["double"])(21) == 42


AFTER_COMPILE = """
import gc, numba.extending, numpy as np
from sklearn.datasets import load_breast_cancer, load_wine
import fuzzygrain as fg
from fuzzygrain.cli.compile import STAGES

def versions():
    loops = [f for f in gc.get_objects() if numba.extending.is_jitted(f)]
    return {(f.__name__, s) for f in loops if f.__module__.startswith("fuzzygrain") for s in f.signatures}

for stage in STAGES:
    for use in stage:
        use()
before = versions()
for load in load_breast_cancer, load_wine:
    X, y = load(return_X_y=True, as_frame=True)
    models = [fg.FuzzySVC(), fg.FuzzySVC(kernel="linear"), fg.FuzzySVCCV(Cs=[1, 2]), fg.SVDD(), fg.SMAOD()]
    for model in *models, fg.RarityEnsemble(), fg.GranularSVDD(), fg.GranularSVDD.paper():
        model.fit(X, y).predict(X), model.predict(X[:1])
assert before and versions() == before, versions() - before
"""


def test_after_the_compile_command_no_estimator_compiles_more():
    done = subprocess.run([sys.executable, "-c", AFTER_COMPILE], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_compile_command_says_when_it_is_ready(capsys):
    assert main(["compile"]) == 0
    assert "Ready after" in capsys.readouterr().out
