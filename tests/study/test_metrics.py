import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from fuzzygrain import metrics


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(5, 40), st.sampled_from([2, 5, 1000]))
def test_two_classes_match_scikit_learn_with_ties(seed, n, levels):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < rng.integers(1, n // 2)).astype(int)
    scores = rng.integers(levels, size=(2, n))
    labels = (scores >= levels / 2).astype(int)
    for i in range(2):
        p, r, f, _ = reference.precision_recall_fscore_support(y, labels[i], zero_division=0)
        expected = {
            "precision": p[1],
            "recall": r[1],
            "f1": f[1],
            "g_mean": np.sqrt(r[0] * r[1]),
            "g_mean_pr": np.sqrt(p[1] * r[1]),
            "balanced_accuracy": r.mean(),
            "accuracy": np.mean(y == labels[i]),
            "auc": reference.roc_auc_score(y, scores[i]),
            "average_precision": reference.average_precision_score(y, scores[i]),
        }
        for name, value in expected.items():
            outputs = scores if name in metrics.ON_SCORES else labels
            assert getattr(metrics, name)(y, outputs)[i] == pytest.approx(value)
            assert getattr(metrics, name)(y, outputs[i]) == pytest.approx(value)


def test_more_classes_are_averaged():
    y, predicted = list("aaabbc"), list("aabbcc")
    assert metrics.g_mean(y, predicted) == pytest.approx((2 / 3 * 1 / 2 * 1) ** (1 / 3))
    assert metrics.f1(y, predicted) == pytest.approx(reference.f1_score(y, predicted, average="macro"))
    assert metrics.precision(y, predicted, positive="c") == 0.5


def test_always_predicting_the_majority_scores_zero():
    y, predicted = [0, 0, 0, 1], [0, 0, 0, 0]
    assert metrics.g_mean(y, predicted) == metrics.precision(y, predicted) == metrics.f1(y, predicted) == 0


def test_decision_values_are_read_rightly_when_the_rare_class_comes_first():
    y, decision = ["a", "b", "b", "b"], [-1.0, -2.0, 1.0, 2.0]
    assert metrics.auc(y, decision) == pytest.approx(2 / 3)
    assert metrics.average_precision(y, decision) == 0.5
    assert metrics.average_precision(y, -np.array(decision), positive="a") == 0.5


def test_the_later_label_is_the_minority_on_a_tie():
    assert metrics.minority(["x", "y", "y", "x"]) == "y"


@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        ([0, 1], [1, 2, 3], "shape"),
        ([1, 1], [1, 2], "both inside and outside"),
        ([0, 1], [1, np.nan], "NaN"),
        ([0, 1, 2], [1, 2, 3], "3 classes"),
    ],
)
def test_bad_input_is_refused(y, scores, message):
    with pytest.raises(ValueError, match=message):
        metrics.auc(y, scores)
