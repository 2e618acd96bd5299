"""Where the notebooks, data and benchmark results are: inside the wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "_bundled").is_dir()
ROOT = _PACKAGE.parents[1] if IN_CHECKOUT else _PACKAGE / "_bundled"

DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
BENCH_RESULTS = ROOT / "benchmarks" / "results"
