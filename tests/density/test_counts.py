import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzygrain.density.counts import Neighbourhoods, sanc, size_variance


def compare_with_all_pairs(X, radii, queries=None):
    rows = X if queries is None else queries
    near = np.array([np.abs(rows[:, [c]] - X[:, c]) <= radii[c] for c in range(X.shape[1])])
    found = Neighbourhoods(X, radii)
    np.testing.assert_array_equal(found.sizes(queries), near.sum(axis=2).T)
    np.testing.assert_array_equal(found.joint_sizes(queries), near.all(axis=0).sum(axis=1))


def test_sanc_by_hand():
    values = np.array([0.0, 1, 1, 2, 5])
    start, stop = sanc(values, values, 1.0)
    assert (list(start), list(stop)) == ([0, 0, 0, 1, 4], [3, 4, 4, 4, 5])
    assert size_variance(start, stop) == np.var([3, 4, 3, 1])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    n=st.sampled_from([1, 2, 31, 32, 33, 64, 1023, 1024, 1025, 2048, 2500]),
    columns=st.lists(st.tuples(st.sampled_from([1, 2, 5, 1000]), st.floats(0, 1.2)), min_size=1, max_size=5),
    seed=st.integers(0, 1000),
)
def test_counts_equal_those_of_all_pairs(n, columns, seed):
    random = np.random.default_rng(seed)
    levels, reach = np.array(columns).T
    X, radii = np.floor(random.random((n, len(levels))) * levels), np.floor(levels * reach)
    compare_with_all_pairs(X, radii)
    compare_with_all_pairs(X, radii, np.floor(random.uniform(-1, 2, (50, len(levels))) * levels))


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("m", [1, 2, 8])
def test_a_deep_tree_under_any_number_of_threads(monkeypatch, threads, m):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    X = np.random.default_rng(0).lognormal(size=(20_001, m))
    expected = [(np.abs(X - x) <= 1.5).all(axis=1).sum() for x in X[::200]]
    assert list(Neighbourhoods(X, np.full(m, 1.5)).joint_sizes()[::200]) == expected


def test_infinity_is_a_neighbour_of_itself_alone():
    found = Neighbourhoods(np.array([[0.0], [np.inf], [1], [np.inf], [np.inf]]), np.array([9.0]))
    assert list(found.joint_sizes()) == [2, 3, 2, 3, 3]
