import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.svm import SVC

from fuzzygrain import FuzzySVCCV

X, y = make_classification(150, 4, weights=[0.8], flip_y=0.1, random_state=1)
PLAIN = {"memberships": ["uniform"], "margin_ratios": [1.0]}
G_MEAN = make_scorer(lambda truth, guess: np.sqrt(recall_score(truth, guess, average=None).prod()))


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
