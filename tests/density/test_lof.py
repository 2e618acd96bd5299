import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import minmax_scale

from fuzzygrain import local_outlier_factor
from fuzzygrain.density.neighbours import k_distances, neighbourhood_mean
from fuzzygrain.spatial import neighbours


def literal_neighbourhoods(X, k):
    D, distinct = cdist(X, X), np.unique(X, axis=0)
    radius = np.sort(cdist(X, distinct), axis=1)[:, min(k, len(distinct) - 1)]
    return D, radius, (radius[:, None] * (1 + 1e-9) >= D) & ~np.eye(len(X), dtype=bool)


def literal_lof(X, k):
    D, radius, near = literal_neighbourhoods(X, k)
    if not radius.any():
        return np.ones(len(X))
    density = near.sum(axis=1) / (np.maximum(D, radius) * near).sum(axis=1)
    return near @ density / near.sum(axis=1) / density


def whole_numbers(n, width, top, seed=0):
    return np.random.default_rng(seed).integers(0, top, size=(n, width)).astype(float)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1], [1, 2, 0, 3]])
def test_a_tied_neighbour_counts_in_any_row_order(order):
    assert_allclose(local_outlier_factor(np.array([0, 2, 4, 5])[order], 1), np.array([1, 1.5, 1, 1])[order])


def test_duplicates_give_finite_scores():
    scores = local_outlier_factor([0, 0, 0, 0, 0.1, 5, 6, 7, 8, 50], 3)
    assert scores.argmax() == 9
    assert_allclose(scores[[4, 9]], [1.44, 16.89], atol=0.005)


@pytest.mark.parametrize("X", [np.full((6, 3), 2.5), [[1.0]], [0.0, -0.0, 0.0]])
def test_equal_rows_all_score_one(X):
    assert_array_equal(local_outlier_factor(X, 3), np.ones(len(X)))


def test_a_neighbourhood_of_everything_finds_no_outlier():
    x = [0, 1, 2, 3, 100]
    assert_allclose(local_outlier_factor(x, 4), 1, atol=0.01)
    assert_array_equal(local_outlier_factor(x, 99), local_outlier_factor(x, 4))
    assert local_outlier_factor(x, 2)[-1] == pytest.approx(65)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-12,
        lambda X: X * 1e12,
        lambda X: X * 1e-300,
        lambda X: X * 1e300,
        lambda X: X + 1e6,
        lambda X: X / 1000 + 1e6,
        minmax_scale,
        lambda X: np.column_stack([X, np.full(len(X), 1e18)]),
        lambda X: np.asfortranarray(X, dtype=np.float32),
    ],
)
def test_units_and_origin_change_nothing(change):
    X = whole_numbers(300, 3, 8)
    assert_allclose(local_outlier_factor(change(X), 9), literal_lof(X, 9), rtol=1e-6)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    arrays(float, st.tuples(st.integers(1, 60), st.integers(1, 4)), elements=st.integers(-4, 4)),
    st.integers(1, 20),
)
def test_matches_the_definition_on_tables_full_of_ties(X, k):
    assert_allclose(local_outlier_factor(X, k), literal_lof(X, k), rtol=1e-10)
    _, radius, near = literal_neighbourhoods(X, k)
    assert_allclose(k_distances(X, k), radius)
    values = np.arange(len(X))
    assert_allclose(neighbourhood_mean(X, values, k), near @ values / np.maximum(near.sum(axis=1), 1))


@pytest.mark.parametrize(("n", "width"), [(700, 1), (700, 40), (60, 900), (2500, 2), (2500, 5), (2500, 30)])
def test_matches_scikit_learn_without_ties(n, width):
    X = np.random.default_rng(n + width).standard_t(3, size=(n, width))
    peer = LocalOutlierFactor(n_neighbors=int(n**0.5)).fit(X)
    assert_allclose(local_outlier_factor(X, int(n**0.5)), -peer.negative_outlier_factor_, rtol=1e-6)


@pytest.mark.parametrize("offset", [0, 1e4, 1e9])
def test_few_wide_rows_match_the_definition_with_ties_and_far_from_the_origin(offset):
    X = whole_numbers(40, 200, 2)[np.arange(50) % 40] + offset
    assert_allclose(local_outlier_factor(X, 5), literal_lof(X, 5))


def test_is_exact_where_single_precision_sees_nothing():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(centre, 1e-6, size=(750, 3)) for centre in (0, 1, 5)] + [[[1e9, 0, 0]]])
    assert_allclose(local_outlier_factor(X, 10)[:-1], literal_lof(X, 10)[:-1], rtol=1e-6)


def test_row_order_threads_and_the_memory_budget_change_no_bit(monkeypatch):
    X = whole_numbers(4500, 3, 25)
    order = np.random.default_rng(1).permutation(len(X))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = local_outlier_factor(X, 20)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(neighbours, "LIST_BUDGET", 90_000)
    assert_array_equal(local_outlier_factor(X[order], 20), expected[order])


def test_memory_stays_far_below_a_distance_matrix(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    X = np.random.default_rng(0).normal(size=(8000, 4))
    local_outlier_factor(X[:50], 3)
    tracemalloc.start()
    local_outlier_factor(X, 89)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


@pytest.mark.parametrize(("n", "m"), [(40, 7), (300, 2600), (2600, 300), (2100, 2100)])
def test_k_distances_to_another_table(n, m):
    rng = np.random.default_rng(n)
    X, other = rng.normal(size=(n, 2)), rng.normal(2, 1, size=(m, 2))
    expected = NearestNeighbors(n_neighbors=5).fit(other).kneighbors(X)[0][:, -1]
    assert_allclose(k_distances(X, 5, among=other), expected)


@pytest.mark.parametrize(
    ("X", "k", "cause"),
    [
        ([0, np.nan, 1], 1, "NaN"),
        ([0, np.inf, 1], 1, "infinity"),
        ([], 1, "at least one row"),
        (np.zeros((2, 2, 2)), 1, "shape"),
        ([0, 1, 2], 0, "whole number"),
        ([0, 1, 2], 1.5, "whole number"),
    ],
)
def test_bad_input_names_its_cause(X, k, cause):
    with pytest.raises(ValueError, match=cause):
        local_outlier_factor(X, k)
