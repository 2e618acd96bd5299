import numpy as np
import pytest

from fuzzygrain.qp import Kernel
from fuzzygrain.solver.self_sums import self_sums


@pytest.mark.parametrize("n", [2, 33, 256, 257, 1501, 2305])
@pytest.mark.parametrize(
    "kernel", [Kernel("rbf", 0.4), Kernel("rbf", 1e6), Kernel("poly", 0.5, 3, 1.0), Kernel("linear")]
)
def test_equals_the_whole_matrix(n, kernel):
    X, coef = np.split(np.random.default_rng(n).random((n, 7)), [5], axis=1)
    np.testing.assert_allclose(self_sums(kernel, X, coef), kernel(X) @ coef, rtol=1e-9)
