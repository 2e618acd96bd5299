import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold
from sklearn.preprocessing import minmax_scale

from fuzzygrain import self_information
from fuzzygrain.density.rough import approximations, information, neighbourhoods
from fuzzygrain.estimators.granular import graded
from fuzzygrain.estimators.granular.greedy import GreedyOrders
from fuzzygrain.spatial.votes import Voters, votes
from fuzzygrain.tables import load_task

quick = settings(max_examples=40, derandomize=True, deadline=None)
seeds = st.integers(0, 10**6)


def lattice(seed, rows=30):
    """Few distinct values, so that ties and duplicates abound."""
    random = np.random.default_rng(seed)
    return random.integers(0, 5, (rows, 4)) / 4, random.permutation(np.arange(rows) % 3)


def literal_information(X, y, delta):
    near = np.linalg.norm(X[:, None] - X, axis=2) <= delta + 1e-12
    total = 0.0
    for label in set(y):
        a = sum((y[n] == label).all() for n in near) / sum((y[n] == label).any() for n in near)
        total -= (1 - a) * np.log(a or 1e-5)
    return total


def literal_vote(X, y, query, k):
    squared = ((X - query) ** 2).sum(axis=1)
    reach = np.sort(squared)[k - 1]
    weights = (squared <= reach + 1e-12) * (np.exp(-4 * squared / reach) if reach else 1.0)
    return np.bincount(y, weights, 3) / weights.sum()


def test_the_papers_example():
    X, y = load_task("iris")
    X, y = minmax_scale(X), y.to_numpy()
    fold = next(KFold(10, shuffle=True, random_state=1).split(X))[0]
    for rows, expected in [(slice(None), [34.54, 34.54, 27.02, 23.49]), (fold, [34.54, 34.54, 24.48, 23.46])]:
        assert [round(self_information(X[rows][:, [a]], y[rows], 0.33), 2) for a in range(4)] == expected


def test_approximations_by_hand():
    X, y = [[0.5], [0.0], [0.9], [0.3], [0.1]], ["b", "a", "b", "a", "a"]
    lower, upper = approximations(X, y, 0.2)
    assert lower.T.tolist() == [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0]]
    assert upper.T.tolist() == [[1, 1, 0, 1, 1], [1, 0, 1, 1, 0]]
    assert neighbourhoods(X, 0.2).sum(axis=1).tolist() == [2, 2, 1, 3, 3]


def test_rows_exactly_delta_apart_are_neighbours():
    assert 0.8 - 0.7 > 0.1
    assert neighbourhoods([[0.7], [0.8]], 0.1).all()
    assert self_information([[0.7], [0.8]], [0, 1], 0.1) == pytest.approx(-2 * np.log(1e-5))
    assert self_information([[0.7], [0.8]], [0, 1], 0.0999) == 0


@quick
@given(seeds, st.sampled_from([0, 0.25, 0.3, 0.5, 1, 3]), st.sampled_from([3, 30, 400]))
def test_self_information_is_the_formula(seed, delta, rows):
    X, y = lattice(seed, rows)
    assert self_information(X, y, delta) == pytest.approx(literal_information(X, y, delta))


@quick
@given(seeds)
def test_shared_orders_are_the_greedy_orders(seed):
    X, y = lattice(seed)
    deltas = [0.5, 0.0, 0.25, 0.4, 0.25, 0.6]
    orders = GreedyOrders(X, y, deltas)
    for delta in deltas:
        chosen = []
        while left := [a for a in range(4) if a not in chosen]:
            chosen.append(
                min(left, key=lambda a: round(literal_information(X[:, [*chosen, a]], y, delta), 9))
            )
        assert list(orders.order(delta)) == chosen


@pytest.mark.parametrize("delta", [-0.1, np.nan, np.inf])
def test_a_bad_radius_is_refused(delta):
    with pytest.raises(ValueError, match="delta"):
        self_information([[0], [1]], [0, 1], delta)


def test_the_matrix_has_a_limit_but_the_measure_has_none():
    X = np.arange(10_001.0)[:, None]
    with pytest.raises(ValueError, match="10,000 rows"):
        neighbourhoods(X, 1)
    assert self_information(X, X[:, 0] > 5000, 0.5) == 0


@quick
@given(seeds, st.sampled_from([1, 4, 15, 40, 500]), st.sampled_from([3, 33, 200]))
def test_votes_are_the_formula(seed, k, rows):
    (X, y), queries = lattice(seed, rows), lattice(seed + 1, 10)[0]
    shares, nearest = votes(X, y, queries, k)
    expected = [literal_vote(X, y, query, min(k, rows)) for query in queries]
    np.testing.assert_allclose(shares, expected, atol=1e-7)
    assert (y[nearest] == shares.argmax(axis=1)).all()


@quick
@given(seeds)
def test_graded_information_is_the_formula(seed):
    X, y = lattice(seed, 70)
    shares = np.array([literal_vote(np.delete(X, i, 0), np.delete(y, i), X[i], 5) for i in range(70)])
    sizes, lower = np.bincount(y), np.bincount(y, shares[np.arange(70), y])
    expected = information(lower / (sizes + shares.sum(axis=0) - lower)) @ sizes / 70
    assert graded.GradedInformation(X, y, 5).of([0, 1, 2, 3]) == pytest.approx(expected)


@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("chosen", [[], [3], [5, 70, 1]])
def test_attributes_tried_side_by_side_get_the_formula(digits, chosen):
    random = np.random.default_rng(digits)
    X, y = random.normal(size=(45, 75)).round(digits), np.arange(45) % 3
    left = np.setdiff1d(np.arange(75), chosen)
    shares = Voters(X, y, 6).left_out(np.array([0, 31]), np.array(chosen, dtype=np.intp), left)
    for i in 0, 31:
        on = [X[:, [*chosen, a]] for a in left]
        expected = [literal_vote(np.delete(Z, i, 0), np.delete(y, i), Z[i], 6) for Z in on]
        np.testing.assert_allclose(shares[:, y[i]], expected, atol=1e-7)


def test_a_tall_table_votes_alike_on_many_queries_and_on_few():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(5000, 2)), np.minimum(np.arange(5000), 2 - np.arange(5000) % 2)
    X[:40] = 9  # ties, which send the last block past the tree
    queries = np.vstack([random.normal(size=(500, 2)), X[:1]])
    parts = [votes(X, y, part, 15) for part in np.array_split(queries, 3)]
    for whole, pieces in zip(votes(X, y, queries, 15), zip(*parts, strict=True), strict=True):
        np.testing.assert_allclose(whole, np.concatenate(pieces), atol=1e-12)


def test_a_rare_class_picks_its_attribute():
    X = np.random.default_rng(0).normal(size=(3000, 20))
    y = (np.arange(3000) < 30).astype(np.intp)
    X[:30, 17] += 5
    chosen = graded.GradedInformation(X, y, 15).best_attributes()
    assert chosen[0] == 17 and len(chosen) < 10
