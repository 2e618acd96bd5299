"""The cvxpy formulations against each other, libsvm and hand calculations."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from fuzzygrain import qp

rng = np.random.default_rng(0)
X, s = rng.random((50, 3)), rng.uniform(0.1, 1, 50)
y = np.where(X[:, 0] + 0.2 * rng.normal(size=50) > 0.6, 1, -1)
KERNELS = [qp.Kernel("rbf", 2.0), qp.Kernel("linear"), qp.Kernel("poly", 0.5, 2, 1.0)]


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_match_scikit_learn(kernel):
    parameters = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    K = pairwise_kernels(X, metric=kernel.name, filter_params=True, **parameters)
    assert kernel(X) == pytest.approx(K)
    assert kernel.diagonal(X) == pytest.approx(np.diag(K))
    assert qp.feature_map(K) @ qp.feature_map(K).T == pytest.approx(K)


@pytest.mark.parametrize("kernel", KERNELS)
def test_svm_primal_dual_and_libsvm_agree(kernel):
    K = kernel(X)
    Phi = qp.feature_map(K)
    primal, dual = qp.svm_primal(Phi, y, 10, s), qp.svm_dual(K, y, 10, s)
    libsvm = SVC(kernel="precomputed", C=10, tol=1e-9).fit(K, y, sample_weight=s)
    assert primal.objective == pytest.approx(dual.objective)
    assert Phi @ primal.w + primal.b == pytest.approx(K @ dual.coef + dual.b, abs=1e-5)
    assert K @ dual.coef + dual.b == pytest.approx(libsvm.decision_function(K), abs=1e-4)
    assert dual.support.tolist() == sorted(libsvm.support_)


@pytest.mark.parametrize("lam", [0.08, 0.7, 2.5])
def test_unequal_margins_only_stretch_and_shift(lam):
    K = KERNELS[0](X)
    Phi, equal = qp.feature_map(K), qp.svm_dual(K, y, 10, s)
    primal, dual = qp.unequal_margin_primal(Phi, y, 10, s, lam), qp.unequal_margin_dual(K, y, 10, s, lam)
    expected = (1 + lam) / 2 * (K @ equal.coef + equal.b) + (lam - 1) / 2
    assert primal.objective == pytest.approx(dual.objective)
    assert Phi @ primal.w + primal.b == pytest.approx(expected, abs=1e-5)
    assert K @ dual.coef + dual.b == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kernel", KERNELS)
def test_svdd_primal_equals_dual(kernel):
    primal, dual = qp.svdd_primal(qp.feature_map(kernel(X)), 0.15), qp.svdd_dual(kernel(X), 0.15)
    assert (primal.objective, primal.radius) == pytest.approx((dual.objective, dual.radius))
    assert primal.xi.max() > 1e-3


def test_an_infeasible_or_oversized_problem_is_an_error():
    with pytest.raises(RuntimeError, match="infeasible"):
        qp.svdd_dual(np.eye(3), 0.1)
    with pytest.raises(ValueError, match='3,000 rows.*solver="auto"'):
        qp.svm_primal(np.zeros((3001, 1)), np.ones(3001), 1)
