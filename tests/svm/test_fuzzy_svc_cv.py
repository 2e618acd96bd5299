import numpy as np
import pytest
import sklearn
from joblib import parallel_config
from sklearn.datasets import make_classification
from sklearn.metrics import get_scorer, make_scorer, recall_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from fuzzygrain import FuzzySVCCV
from fuzzygrain.tables import load_task

X, y = make_classification(150, 4, weights=[0.8], flip_y=0.1, random_state=1)
PLAIN = {"memberships": ["uniform"], "margin_ratios": [1.0]}
G_MEAN = make_scorer(
    lambda truth, guess, sample_weight=None: np.sqrt(
        recall_score(truth, guess, average=None, sample_weight=sample_weight).prod()
    )
)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("g_mean", G_MEAN),
        ("roc_auc",) * 2,
        ("f1",) * 2,
        (None, None),
        (lambda m, X, y: -len(m.support_),) * 2,
    ],
)
def test_scores_match_grid_search_over_libsvm_for_an_untidy_grid(ours, theirs):
    search = FuzzySVCCV(Cs=[30, 1, 30, 5], gammas=[0.5, 0.1], scoring=ours, **PLAIN).fit(X, y)
    reference = GridSearchCV(SVC(tol=1e-8), {"C": [1, 5, 30], "gamma": [0.1, 0.5]}, scoring=theirs).fit(X, y)
    assert search.cv_results_["mean_test_score"] == pytest.approx(reference.cv_results_["mean_test_score"])
    assert reference.best_params_.items() <= search.best_params_.items()
    assert search.decision_function(X) == pytest.approx(reference.decision_function(X), abs=1e-3)
    assert search.score(X + 0.3, y) == pytest.approx(reference.score(X + 0.3, y))


def test_splitters_and_groups_work_as_in_scikit_learn():
    groups, cv = np.arange(len(y)) % 7, GroupKFold(3)
    search = FuzzySVCCV(Cs=[2], gammas=[0.3], cv=cv, **PLAIN).fit(X, y, groups)
    reference = GridSearchCV(SVC(C=2), {"gamma": [0.3]}, cv=cv, scoring=G_MEAN).fit(X, y, groups=groups)
    assert search.best_score_ == pytest.approx(reference.best_score_)


def test_results_do_not_depend_on_n_jobs():
    one, three = (FuzzySVCCV(n_jobs=n).fit(X, y) for n in (None, 3))
    assert np.array_equal(one.cv_results_["mean_test_score"], three.cv_results_["mean_test_score"])


def test_ties_go_to_the_smallest_c_and_gamma():
    search = FuzzySVCCV(Cs=[100, 10], gammas=[0.1, 0.01], **PLAIN).fit(X + 20 * y[:, None], y)
    assert (search.best_score_, search.best_params_["C"], search.best_params_["gamma"]) == (1, 10, 0.01)


def test_a_tiny_class_gets_fewer_folds_or_an_error_with_the_counts():
    assert FuzzySVCCV().fit(X[:30], np.arange(30) < 3).n_splits_ == 3
    with pytest.raises(ValueError, match="False: 29, True: 1"):
        FuzzySVCCV().fit(X[:30], np.arange(30) < 1)


def test_no_candidate_is_picked_from_nan_scores():
    with pytest.raises(ValueError, match="NaN"):
        FuzzySVCCV(Cs=[1], gammas=[1], scoring=lambda *_: np.nan, **PLAIN).fit(X, y)


@pytest.mark.parametrize("cv", [LeaveOneOut(), KFold(6)], ids=["leave one out", "sorted folds"])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("g_mean", G_MEAN), (G_MEAN,) * 2, ("f1",) * 2, ("roc_auc",) * 2]
)
def test_folds_of_one_class_are_scored_together(cv, ours, theirs):
    rows, labels = X[np.argsort(y[:40], kind="stable")], np.sort(y[:40])
    rows, labels = np.roll(rows, 4, axis=0), np.roll(labels, 4)  # every training fold keeps both classes
    search = FuzzySVCCV(Cs=[10], gammas=[0.1, 0.5], cv=cv, scoring=ours, n_jobs=2, **PLAIN).fit(rows, labels)
    for gamma, found in zip([0.1, 0.5], search.cv_results_["mean_test_score"], strict=True):
        f = cross_val_predict(SVC(C=10, gamma=gamma), rows, labels, cv=cv, method="decision_function")
        score = {
            "f1": sklearn.metrics.f1_score(labels, f > 0),
            "roc_auc": sklearn.metrics.roc_auc_score(labels, f),
        }
        assert found == pytest.approx(
            score.get(theirs, recall_score(labels, f > 0, average=None).prod() ** 0.5)
        )


def test_when_every_g_mean_is_zero_balanced_accuracy_decides():
    rows, labels = load_task("ecoli")
    by_g_mean, by_recalls = (
        FuzzySVCCV(Cs=[0.01, 1, 100], gammas=[0.01, 3], scoring=scoring, **PLAIN).fit(rows, labels)
        for scoring in ("g_mean", "balanced_accuracy")
    )
    assert not by_g_mean.cv_results_["mean_test_score"].any()
    assert by_g_mean.best_index_ == by_recalls.best_index_ > 0


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("g_mean", G_MEAN),
        (
            "g_mean_pr",
            make_scorer(
                lambda t, p, sample_weight: np.sqrt(
                    np.prod(
                        sklearn.metrics.precision_recall_fscore_support(
                            t, p, average="binary", sample_weight=sample_weight
                        )[:2]
                    )
                )
            ),
        ),
        *((name, name) for name in ["accuracy", "balanced_accuracy", "roc_auc", "recall"]),
    ],
)
def test_sample_weight_weighs_the_fits_and_the_scores(ours, theirs):
    w = np.arange(len(y)) % 4 / 50
    search = FuzzySVCCV(Cs=[200], gammas=[0.3], cv=3, scoring=ours, **PLAIN).fit(X, y, sample_weight=w)
    svc, scorer = SVC(C=200, gamma=0.3, tol=1e-8), get_scorer(theirs)
    expected = [
        scorer(svc.fit(X[a], y[a], w[a]), X[b], y[b], sample_weight=w[b])
        for a, b in StratifiedKFold(3).split(X, y)
    ]
    assert search.best_score_ == pytest.approx(np.mean(expected))
    assert search.score(X, y, w) == pytest.approx(scorer(svc.fit(X, y, w), X, y, sample_weight=w))


def test_a_scorer_without_weights_is_used_with_a_warning():
    with pytest.warns(UserWarning, match="unweighted"):
        search = FuzzySVCCV(Cs=[1], gammas=[1], scoring=lambda m, X, y: 7, **PLAIN).fit(
            X, y, sample_weight=1 + y
        )
    assert search.best_score_ == 7


@pytest.mark.parametrize("routed", [False, True])
def test_groups_stay_together_with_a_plain_number_of_folds(routed):
    rng = np.random.default_rng(0)
    groups = np.tile(np.arange(40), 5)
    rows, labels = rng.normal(size=(40, 5))[groups], (rng.random(40) < 0.5)[groups]
    search = FuzzySVCCV(Cs=[10], gammas=[1], **PLAIN)
    assert search.fit(rows, labels).best_score_ == 1  # copies on both sides of a split
    with sklearn.config_context(enable_metadata_routing=routed):
        make_pipeline(search).fit(rows, labels, **{"groups" if routed else "fuzzysvccv__groups": groups})
    assert search.best_score_ < 0.65


def test_a_class_in_few_groups_gets_fewer_folds_or_an_error():
    search, spread = FuzzySVCCV(Cs=[1], gammas=[1], **PLAIN), np.arange(len(y))
    assert search.fit(X, y, np.where(y == 1, -1 - spread % 3, spread)).n_splits_ == 3
    with pytest.raises(ValueError, match="a class has 1 group"):
        search.fit(X, y, np.where(y == 1, -1, spread))


def test_the_multiprocessing_backend_finds_the_same():
    search = FuzzySVCCV(Cs=[1, 8], gammas=[0.1, 1], **PLAIN)
    alone = search.fit(X, y).cv_results_["mean_test_score"]
    with parallel_config(backend="multiprocessing"):
        assert np.array_equal(search.set_params(n_jobs=2).fit(X, y).cv_results_["mean_test_score"], alone)


RNG = np.random.default_rng(0)
SPLITTERS = {
    "repeated": RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0),
    "halves": StratifiedKFold(2),
    "overlapping tests": ShuffleSplit(12, test_size=0.2, random_state=0),
    "few to train on": ShuffleSplit(3, train_size=0.3, test_size=0.2, random_state=0),
    "in time": TimeSeriesSplit(3),
    "drawn with repeats": [(RNG.integers(0, len(y), 140), RNG.integers(0, len(y), 40)) for _ in range(4)],
}


@pytest.mark.parametrize("cv", SPLITTERS.values(), ids=SPLITTERS)
def test_splits_that_share_kernel_rows_score_as_separate_fits(cv):
    search = FuzzySVCCV(Cs=[1, 30], gammas=[0.1, 0.5], scoring="roc_auc", cv=cv, **PLAIN)
    reference = GridSearchCV(SVC(tol=1e-8), {"C": [1, 30], "gamma": [0.1, 0.5]}, scoring="roc_auc", cv=cv)
    expected = reference.fit(X, y).cv_results_
    for n_jobs in None, 16:
        found = search.set_params(n_jobs=n_jobs).fit(X, y).cv_results_
        for k in range(reference.n_splits_):
            assert found[f"split{k}_test_score"] == pytest.approx(expected[f"split{k}_test_score"])


@pytest.mark.parametrize("rows", [45, 700])
def test_equal_test_rows_tie_whatever_their_labels(rows):
    X, y = make_classification(rows, 4, flip_y=0.3, random_state=0)
    table, labels = np.vstack([X, np.tile(X[0] + 1, (74, 1))]), np.r_[y, np.arange(74) // 37]
    everything = np.arange(len(table))
    cv = [(everything[:rows], everything[rows:]), (everything[20:], everything[:20])]
    search = FuzzySVCCV(Cs=[1, 9, 500], gammas=[1e-5, 0.5], scoring="roc_auc", cv=cv, **PLAIN)
    assert (search.fit(table, labels).cv_results_["split0_test_score"] == 0.5).all()
