import pickle
import warnings
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from fuzzygrain import FuzzySVC, qp
from fuzzygrain.estimators._pairs import join
from fuzzygrain.estimators.sweep import expand, separate_fits
from fuzzygrain.memberships import LocalOutlier, resolve
from fuzzygrain.solver import batch

X, y = make_classification(120, 4, weights=[0.75], flip_y=0.1, random_state=0)
BOTH = pytest.mark.parametrize("solver", ["auto", "cvxpy"])


def decisions(model, X=X):
    return pytest.approx(model.decision_function(X), abs=1e-4)


@BOTH
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_given_memberships_match_libsvm(kernel, solver):
    s = np.random.default_rng(0).uniform(0.1, 1, len(y))
    model = FuzzySVC(C=3, kernel=kernel, membership=s, scale_columns=False, solver=solver).fit(X, y)
    libsvm = SVC(C=3, kernel=kernel, tol=1e-9).fit(X, y, sample_weight=s)
    assert model.decision_function(X) == pytest.approx(libsvm.decision_function(X), abs=1e-3)
    assert model.support_.tolist() == sorted(libsvm.support_)
    assert model.decision_function(X) == pytest.approx(
        model.kernel_(X, model.support_vectors_) @ model.dual_coef_[0] + model.intercept_[0]
    )


@BOTH
def test_support_indexes_the_callers_rows_after_zero_memberships(solver):
    x, labels = np.array([[9], [8], [0], [1], [3], [4]]), [0, 0, 0, 0, 1, 1]
    model = FuzzySVC(C=10, kernel="linear", membership=[0, 0, 1, 1, 1, 1], solver=solver).fit(x, labels)
    assert model.support_.tolist() == [3, 4]
    assert model.predict(x[2:]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("membership", "message"),
    [
        ([1, 1, 0, 0], "0 for every row of class 'b'"),
        ([1, -1, 1, 1], "negative for a row of class 'a'"),
        ([1, 1, np.nan, 1], "NaN or infinite for a row of class 'b'"),
        ([1, 1, 1], "wrong length"),
        (lambda X, y: [1, 1], "wrong length: classes 'a' and 'b'"),
    ],
)
def test_a_bad_membership_names_cause_and_class(membership, message):
    with pytest.raises(ValueError, match=message):
        FuzzySVC(membership=membership).fit(X[:4], list("aabb"))


@pytest.mark.parametrize(
    "bad",
    [
        {"C": 0},
        {"gamma": "big"},
        {"margin_ratio": -1},
        {"solver": "x"},
        {"kernel": "x"},
        {"scale_columns": "x"},
    ],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        FuzzySVC(**bad).fit(X, y)


def test_one_class_is_named():
    with pytest.raises(ValueError, match="one class, 'a'"):
        FuzzySVC().fit(X[:3], list("aaa"))


@pytest.mark.parametrize("membership", ["lof_balanced", "lof", "mutual_distance"])
@pytest.mark.parametrize(("names", "sign"), [(["a", "b"], 1), (["z", "b"], -1), ([True, False], -1)])
def test_label_names_and_row_order_do_not_matter(membership, names, sign):
    order = np.random.default_rng(0).permutation(len(y))
    model = FuzzySVC(membership=membership, margin_ratio=0.6)
    renamed = sign * model.fit(X[order], np.array(names)[y][order]).decision_function(X)
    assert renamed == decisions(model.fit(X, y))


def test_nearly_balanced_classes_do_not_flip_the_default():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(201, 2)), rng.normal(size=(200, 2)) + 1
    truth = np.repeat([0, 1], 2000)
    new = rng.normal(size=(4000, 2)) + truth[:, None]
    tasks = [(np.vstack([first[:n], second]), np.repeat([0, 1], [n, 200])) for n in (201, 199)]
    more, fewer = (FuzzySVC().fit(*task).predict(new) for task in tasks)
    assert np.mean(more == fewer) > 0.98
    assert np.mean(more == truth) == pytest.approx(SVC().fit(*tasks[0]).score(new, truth), abs=0.015)


@BOTH
@pytest.mark.parametrize("seed", range(6))
def test_with_no_free_support_vector_the_intercept_is_the_midpoint(solver, seed):
    X, y = make_classification(60 + 7 * seed, 4, weights=[0.8], random_state=seed)
    model = FuzzySVC(C=1e-3, membership="balanced", solver=solver).fit(X, y)
    f = model.kernel_(X) @ (1e-3 * model.membership_ * (2 * y - 1))  # every row is at its bound
    assert model.intercept_[0] == pytest.approx(
        ((1 - f[y == 1]).min() + (-1 - f[y == 0]).max()) / 2, abs=1e-6
    )


def test_margin_ratio_solves_the_unequal_margin_primal():
    model = FuzzySVC(C=5, membership="mutual_distance", margin_ratio=0.4).fit(X, y)
    Phi = qp.feature_map(model.kernel_(X))
    primal = qp.unequal_margin_primal(Phi, np.where(y == 0, 1, -1), 5, model.membership_, 0.4)
    assert -(Phi @ primal.w + primal.b) == decisions(model)


def test_three_classes_match_svc_and_each_pair_finds_its_minority():
    X, y = (part[np.r_[0:20, 50:100, 100:135]] for part in load_iris(return_X_y=True))
    plain = FuzzySVC(membership="uniform", scale_columns=False).fit(X, y)
    assert SVC(tol=1e-9).fit(X, y).decision_function(X) == decisions(plain, X)
    model = FuzzySVC(membership="lof", gamma=0.5, margin_ratio=0.5).fit(X, y)
    for k, pair in enumerate([(0, 1), (0, 2), (1, 2)]):
        rows = np.isin(y, pair)
        alone = FuzzySVC(**model.get_params()).fit(X[rows], y[rows])
        together = model.kernel_(X, model.support_vectors_) @ model.dual_coef_[k] + model.intercept_[k]
        assert together == decisions(alone, X)


def test_weight_zero_leaves_the_row_out():
    weights = np.where(np.arange(len(y)) % 3, 2.0, 0.0)
    kept = np.flatnonzero(weights)
    weighted, cut = FuzzySVC().fit(X, y, weights), FuzzySVC(C=2).fit(X[kept], y[kept])
    assert weighted.decision_function(X) == decisions(cut)
    assert weighted.support_.tolist() == kept[cut.support_].tolist()


@pytest.mark.parametrize(
    "table",
    [np.vstack([X[:20], X[:20]]), np.c_[X[:40], np.ones(40)], X[:40].astype("float32"), np.tile(X[:40], 15)],
    ids=["opposite labels", "constant column", "float32", "wide"],
)
def test_degenerate_tables_reach_the_optimum_of_cvxpy(table):
    labels = np.repeat([0, 1], [22, 18])
    reference = FuzzySVC(C=10, solver="cvxpy").fit(table, labels)
    assert FuzzySVC(C=10).fit(table, labels).decision_function(table) == decisions(reference, table)


def test_large_columns_converge_or_say_to_scale():
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        large = FuzzySVC(kernel="linear", membership="uniform").fit(1e4 * X, y)
    w = large.dual_coef_[0] @ large.support_vectors_
    loss = w @ w / 2 + np.maximum(1 - (2 * y - 1) * large.decision_function(1e4 * X), 0).sum()
    assert loss == pytest.approx(np.abs(large.dual_coef_).sum() - w @ w / 2, rel=1e-4)
    with pytest.warns(ConvergenceWarning, match="Scale the columns"):
        FuzzySVC(kernel="poly", degree=1, gamma=1.0, C=1e4).fit(1e8 * X, y)


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("size", [1e6, 1e8, np.array([1e8, 1, 1, 1, 1]), np.array([1e12, 1e3, 1e6, 10, 1])])
def test_a_linear_model_on_huge_values_has_the_least_hinge_loss(size):
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 5))
    y = np.sign(X.sum(axis=1) + 2 * random.normal(size=1000))
    w, b = cp.Variable(5), cp.Variable()
    least = cp.Problem(cp.Minimize(cp.sum(cp.pos(1 - cp.multiply(y, X @ w + b))))).solve()
    model = FuzzySVC(kernel="linear", membership="uniform").fit(size * X, y)
    assert np.maximum(1 - y * model.decision_function(size * X), 0).sum() == pytest.approx(least, rel=1e-3)


def test_cvxpy_refuses_a_large_table_at_once():
    with pytest.raises(ValueError, match='at most 3,000 rows.*solver="auto"'):
        FuzzySVC(solver="cvxpy").fit(np.zeros((200_000, 1)), np.arange(200_000) % 2)


@pytest.mark.parametrize("labels", [y, np.array(list("abc"))[y + (X[:, 0] > 1)]], ids=["two", "three"])
def test_sweep_equals_separate_fits(labels):
    grid = {"C": [8, 0.5, 8], "gamma": [1.0, "scale"], "margin_ratio": [1, 0.5]}
    candidates = expand([{**grid, "membership": ["lof", "mutual_distance"]}, {"membership__k": [2, 9]}])
    model = FuzzySVC(membership=LocalOutlier())
    (labels_a, scores_a), (labels_b, scores_b) = (
        sweep(model, X, labels, X + 0.1, candidates) for sweep in (FuzzySVC.sweep, separate_fits)
    )
    assert np.array_equal(labels_a, labels_b)
    assert scores_a is scores_b is None or scores_a == pytest.approx(scores_b, abs=1e-4)


def test_a_fitted_model_pickles_and_keeps_no_view_of_the_table():
    table = X.copy()
    model = FuzzySVC().fit(table, y)
    before = model.decision_function(X)
    table[:] = 0
    assert np.array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), before)


@pytest.mark.parametrize(("tight", "loose"), [(35, 15), (45, 5), (100, 8)])
def test_the_default_keeps_a_loose_kind_of_the_minority_and_discounts_a_stray(tight, loose):
    rng = np.random.default_rng(1)
    kinds = [(0, 1, 1000), ([4, 0], 0.15, tight), ([-4, 0], 1, loose), ([4, 5], 0, 1)]
    rows = np.vstack([rng.normal(centre, sd, (n, 2)) for centre, sd, n in kinds])
    labels, new = np.arange(len(rows)) >= 1000, rng.normal([-4, 0], 1, (1000, 2))
    model, weighted = FuzzySVC().fit(rows, labels), SVC(class_weight="balanced").fit(rows, labels)
    assert model.predict(new).mean() > weighted.predict(new).mean() - 0.1 > 0.5
    assert model.membership_[-1] < 0.1 * np.median(model.membership_[labels])


def test_the_default_shares_a_class_between_its_pairs_and_changes_nothing():
    labels, weights = np.arange(len(y)) % 7 % 4, np.arange(len(y)) % 5
    pair_by_pair = FuzzySVC(gamma=0.5, membership=lambda X, y: resolve("lof_balanced")(X, y)).fit(
        X, labels, weights
    )
    model = FuzzySVC(gamma=0.5).fit(X, labels, weights)
    assert model.membership_ == pytest.approx(pair_by_pair.membership_)
    assert model.decision_function(X) == decisions(pair_by_pair)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((X * np.nan, y, X), "NaN"), ((X, y, X + np.inf), "infinity"), ((X, y[1:], X), "inconsistent")],
)
def test_a_sweep_refuses_bad_arrays(arguments, message):
    with pytest.raises(ValueError, match=message):
        FuzzySVC().sweep(*arguments, [{}])


def test_a_sweep_refuses_new_rows_of_another_width():
    with pytest.raises(ValueError, match="rows of 4 values"):
        FuzzySVC().sweep(X, y, X[:, :1], [{}])


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("limit", [None, "unfinished", "too blurred"])
def test_each_pair_of_many_classes_is_the_model_of_its_two(kernel, limit, monkeypatch):
    if limit == "unfinished":
        monkeypatch.setattr(batch, "blurred", lambda noise, tol: np.arange(len(noise))[:, None] % 2 == 0)
    labels, weights = np.arange(len(y)) % 7 % 4, np.arange(len(y)) % 5
    model = FuzzySVC(
        kernel=kernel, gamma=0.5, margin_ratio=0.5, tol=1e-13 if limit == "too blurred" else 1e-8
    )
    together = clone(model).fit(X, labels, weights)
    found = together.kernel_(X, together.support_vectors_) @ together.dual_coef_.T + together.intercept_
    for k, pair in enumerate(combinations(range(4), 2)):
        own = np.isin(labels, pair)
        assert found[:, k] == decisions(model.fit(X[own], labels[own], weights[own]))
    assert together.decision_function(X) == pytest.approx(join(found, 4))


def test_a_pair_too_large_for_the_batch_is_solved_alone():
    labels = np.repeat(np.arange(3), [30, 40, 2100])
    rows = np.random.default_rng(3).normal(size=(len(labels), 3)) + labels[:, None]
    ours = FuzzySVC(gamma=0.5, membership="uniform").fit(rows, labels)
    peer = SVC(gamma=0.5, tol=1e-7).fit(rows, labels)
    assert ours.decision_function(rows) == pytest.approx(peer.decision_function(rows), abs=1e-3)


def test_pairs_of_classes_solved_in_threads_give_the_same_model(monkeypatch):
    random = np.random.default_rng(3)
    labels = np.repeat(np.arange(4), 160)
    rows = random.normal(size=(len(labels), 3)) + labels[:, None]
    fits = []
    for threads in "1", "4":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        fits.append(FuzzySVC().fit(rows, labels))
    np.testing.assert_array_equal(fits[0].dual_coef_, fits[1].dual_coef_)
    np.testing.assert_array_equal(fits[0].intercept_, fits[1].intercept_)


@pytest.mark.parametrize("seed", range(4))
def test_copies_of_free_support_vectors_tie_on_the_margin(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 3, (300, 3)).astype(float), rng.random(300) < 0.3
    model = FuzzySVC(C=50, gamma=1.0, membership="uniform").fit(X, y)
    free = model.support_vectors_[np.abs(model.dual_coef_[0]) < 50]
    for values in model.decision_function(free), model.sweep(X, y, free, [{}])[1][0]:
        assert len(free) > 10 and len(set(values)) <= 2
        assert np.abs(values) == pytest.approx(1)
