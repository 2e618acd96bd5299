"""The updated factor against NumPy's, in memory that starts as NaN, at sizes around the vectors' edges."""

import numpy as np
import pytest

from fuzzygrain import qp
from fuzzygrain.solver.factor import FOUND, ONES, SLOPE, append, backward, drop, rebuild
from fuzzygrain.solver.rows import memory_sizes, set_up
from fuzzygrain.solver.tiles import pack

N = 70


def check(factor, K):
    f = factor.size[0]
    rows = factor.rows[:f]
    expected = np.linalg.cholesky(K[np.ix_(rows, rows)] + 1).T
    found = np.triu(factor.R[:f, :f], 1) + np.diag(1 / factor.R.diagonal()[:f])
    assert found == pytest.approx(expected, abs=1e-9)
    assert factor.work[ONES, :f] @ expected == pytest.approx(1)
    factor.work[SLOPE, :f] = 1
    assert backward(factor.R, factor.work, f) == pytest.approx(factor.work[FOUND, :f].sum())
    assert expected @ factor.work[FOUND, :f] == pytest.approx(-1)


@pytest.mark.parametrize("start", [1, 3, 15, 16, 17, 32, 49])
def test_the_factor_follows_its_variables(start):
    rng = np.random.default_rng(start)
    X, kernel = rng.random((N, 6)), qp.Kernel("rbf", 2.0)
    K, memory = kernel(X), tuple(np.full(size, np.nan) for size in memory_sizes(N, N))
    factor = set_up(*pack(kernel, X)[:2], N, 1.0, memory)[1]
    factor.rows[:start] = rng.permutation(N)[:start]
    rebuild(factor, K, start)
    for _ in range(60):
        check(factor, K)
        f = int(factor.size[0])
        if f > 1 and rng.random() < 0.45 or f == N:
            drop(factor, int(rng.integers(f)))
        else:
            append(factor, K, int(rng.choice(np.setdiff1d(np.arange(N), factor.rows[:f]))), 0.0)
