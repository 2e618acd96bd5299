"""The fast solver against cvxpy, the literal kernels and the duality gap."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzygrain import qp
from fuzzygrain.solver import Planes, dual, fit_plane, fit_sphere, kernel_sums
from fuzzygrain.solver.linear import solve_primal

KERNELS = [qp.Kernel("rbf", 2.0), qp.Kernel("rbf", 0.01), qp.Kernel("linear"), qp.Kernel("poly", 0.5, 3, 1.0)]
SHAPES = ["plain", "duplicates", "grid", "constant", "wide", "all_equal"]


def problem(seed, shape, n=None):
    rng = np.random.default_rng(seed)
    n = n or int(rng.integers(2, 70))
    X = rng.random((n, 80 if shape == "wide" else rng.integers(1, 7)))
    if shape == "wide":
        X /= 4
    if shape == "duplicates":
        X = X[rng.integers(0, max(n // 3, 1), n)]
    if shape == "grid":
        X = np.round(2 * X) / 2
    if shape == "constant":
        X[:, 0] = 3
    if shape == "all_equal":
        X[:] = X[0]
    y = np.where(X[:, -1] + 0.3 * rng.normal(size=n) > 0.6, 1.0, -1.0)
    s = rng.random(n) * (rng.random(n) > 0.1) if seed % 2 else np.ones(n)
    y[:2], s[:2] = (1, -1), 1
    return X, y, s


def objectives(K, y, bounds, coef, b):
    """Primal and dual values. The optimum lies between them."""
    half_norm = coef @ K @ coef / 2
    return half_norm + bounds @ np.maximum(1 - y * (K @ coef + b), 0), y @ coef - half_norm


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(SHAPES), st.sampled_from(KERNELS), st.integers(-2, 3))
def test_svm_reaches_the_optimum_of_cvxpy(seed, shape, kernel, exponent):
    X, y, s = problem(seed, shape)
    C, K = 10.0**exponent, kernel(X)
    (coef,), (b,), *_ = Planes(X, y, kernel, tol=1e-8).path(s, [C])
    reference = qp.svm_dual(K, y, C, s)
    assert (y * coef >= 0).all() and (y * coef <= C * s).all()
    assert coef.sum() == pytest.approx(0, abs=1e-10 * C)
    assert objectives(K, y, C * s, coef, b) == pytest.approx([reference.objective] * 2, rel=1e-5)
    assert K @ coef + b == pytest.approx(K @ reference.coef + reference.b, abs=5e-3)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(SHAPES), st.integers(-2, 2))
def test_the_primal_solver_reaches_the_optimum_of_cvxpy(seed, shape, exponent):
    X, y, s = problem(seed, shape)
    X, Cs = X - X.mean(axis=0), 10.0**exponent * np.array([1, 10])
    found, normals = solve_primal(X, y, s, Cs, 1e-8)
    assert found.converged.all()
    assert normals == pytest.approx(found.beta @ X, abs=1e-5)
    for C, coef, b in zip(Cs, found.beta, found.intercepts, strict=True):
        reference = qp.svm_dual(X @ X.T, y, C, s)
        assert (y * coef >= 0).all() and (y * coef <= C * s).all()
        assert objectives(X @ X.T, y, C * s, coef, b) == pytest.approx([reference.objective] * 2, rel=1e-5)


def test_a_tall_linear_model_closes_the_duality_gap():
    X, y, s = problem(5, "plain", n=dual.MEMORY_ROWS + 1)
    plane = fit_plane(X + 100, y, s, qp.Kernel("linear"))
    w = plane.coef @ X[plane.support]
    primal = w @ w / 2 + s @ np.maximum(1 - y * plane.decision(X + 100), 0)
    assert primal == pytest.approx(np.abs(plane.coef).sum() - w @ w / 2, rel=1e-6)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(SHAPES), st.sampled_from(KERNELS), st.floats(0.01, 1))
def test_svdd_reaches_the_optimum_of_cvxpy(seed, shape, kernel, nu):
    X = problem(seed, shape)[0]
    C = 1 / (nu * len(X))
    sphere, reference = fit_sphere(X, kernel, C, tol=1e-8), qp.svdd_dual(kernel(X), C)
    primal = sphere.radius**2 + C * np.maximum(sphere.squared_distances(X) - sphere.radius**2, 0).sum()
    assert primal == pytest.approx(reference.objective, rel=1e-6, abs=1e-8)
    assert sphere.alpha.sum() == pytest.approx(1)
    assert np.count_nonzero(~sphere.contains(X)) <= nu * len(X)


@pytest.mark.parametrize("gamma", [2.0**-15, 2.0**-6, 1.0, 30.0])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_every_step_of_a_path_closes_the_duality_gap(gamma, in_blocks, monkeypatch):
    if in_blocks:
        for name in ("MEMORY_ROWS", "SINGLE_FIT_ROWS", "BLOCK_ROWS", "FREE_ROWS"):
            monkeypatch.setattr(dual, name, 60)
    X, y, s = problem(3, "plain", n=300)
    kernel, Cs = qp.Kernel("rbf", gamma), 4.0 ** np.arange(4 if in_blocks else 11)
    for C, coef, b in zip(Cs, *Planes(X, y, kernel, tol=1e-9).path(s, Cs)[:2], strict=True):
        primal, dual_value = objectives(kernel(X), y, C * s, coef, b)
        assert 0 < np.count_nonzero(coef) < len(y)
        assert primal == pytest.approx(dual_value, rel=1e-4, abs=1e-9 * C * s.sum())  # what `tol` allows


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("rows", "columns", "width"), [(1, 1, 1), (5, 33, 3), (67, 600, 9)])
def test_kernel_sums_match_the_formula(kernel, rows, columns, width):
    rng = np.random.default_rng(0)
    A, B, coef = rng.random((rows, width)), rng.random((columns, width)), rng.normal(size=(columns, 3))
    assert kernel_sums(kernel, A, B, coef) == pytest.approx(kernel(A, B) @ coef, abs=1e-10)
    assert kernel_sums(kernel, A, B, coef[:, 0]) == pytest.approx(kernel(A, B) @ coef[:, 0], abs=1e-10)


def test_rbf_keeps_its_digits_when_clusters_are_far_apart():
    X = np.random.default_rng(0).random((40, 2))
    X[20:, 0] += 1e9
    assert kernel_sums(qp.Kernel(), X, X, np.eye(40)) == pytest.approx(qp.Kernel()(X), abs=1e-6)


def test_threads_do_not_change_a_bit(monkeypatch):
    X, y, s = problem(1, "plain", n=4000)
    planes = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        planes.append(fit_plane(X, y, s, qp.Kernel(gamma=3)))
    assert np.array_equal(planes[0].decision(X), planes[1].decision(X))


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("gamma", [1e-12, 1e-7, 100.0])
@pytest.mark.parametrize("tol", [1e-6, 1e-16])
def test_nearly_equal_gradients_do_not_stall_the_solver(gamma, tol):
    X = np.random.default_rng(0).random((150, 5))
    sphere = fit_sphere(X, qp.Kernel("rbf", gamma), 1.0, tol)
    assert sphere.contains(X).all()
    assert sphere.squared_distances(sphere.vectors) == pytest.approx(sphere.radius**2, rel=1e-5, abs=1e-13)


@pytest.mark.parametrize("size", [0.0, 1e-160, 1e-60])
@pytest.mark.parametrize("seed", [3, 11, 23])
def test_a_vanishing_kernel_leaves_the_heavier_class_to_win(size, seed):
    X, y, s = problem(seed, "plain")
    plane = fit_plane(size * X, y, s, qp.Kernel("linear"))
    assert plane.decision(size * X) == pytest.approx(np.sign(s @ y))


@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_nearly_constant_decision_function_ranks_rows_alike_in_any_row_order(seed, in_blocks, monkeypatch):
    if in_blocks:
        for name in ("MEMORY_ROWS", "SINGLE_FIT_ROWS", "BLOCK_ROWS", "FREE_ROWS"):
            monkeypatch.setattr(dual, name, 60)
    rng = np.random.default_rng(seed)
    X, y = rng.random((400, 3)), np.where(rng.random(400) < 0.2, 1.0, -1.0)
    first, second = (
        fit_plane(X[order], y[order], np.ones(400), qp.Kernel("rbf", 1 / 16)).decision(X)
        for order in (np.arange(400), rng.permutation(400))
    )
    assert np.ptp(first) < 1e-4
    assert np.ptp(first - second) < 0.2 * np.ptp(first)


def test_the_exponential_is_right_to_the_last_digits():
    gaps = np.linspace(0, 14, 5000)[:, None]
    found = kernel_sums(qp.Kernel(), gaps, [[0.0]], [1.0])
    assert (np.abs(found / np.exp(-(gaps[:, 0] ** 2)) - 1) < 1e-15 * (1 + gaps[:, 0] ** 2)).all()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n", [2, 15, 16, 17, 255, 300, 513])
def test_the_solver_reads_nothing_that_it_has_not_written(kernel, n):
    X, y, s = problem(n, "plain", n)
    scratch = dual.Scratch()
    scratch._memory = tuple(np.full(400_000, np.nan) for _ in range(3))
    clean, dirty = (Planes(X, y, kernel, scratch=given).path(s, [1, 30, 1000]) for given in (None, scratch))
    assert np.array_equal(clean.coef, dirty.coef)


@pytest.mark.filterwarnings("error")
def test_a_long_unscaled_column_and_a_large_c_do_not_overflow_the_factor():
    kernel = qp.Kernel("rbf", 0.25)
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = 300 * rng.random((600, 1)), rng.choice([-1.0, 1.0], 600)
        (coef,), (b,), *_ = Planes(X, y, kernel).path(np.ones(600), [1e5])
        free = (coef != 0) & (np.abs(coef) < 1e5)
        assert np.isfinite(coef).all() and kernel(X[free], X) @ coef + b == pytest.approx(y[free], abs=1e-3)
