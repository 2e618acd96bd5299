"""No test row may reach a fitted model: not by scaling, encoding, memberships, attribute order or tuning."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification

from fuzzygrain import FuzzySVC, GranularSVDD, compare
from fuzzygrain.study.comparison import Dataset, Tuned

METHODS = {
    "LOF-FSVM": Tuned(FuzzySVC(membership="lof"), {"C": [1.0, 30.0, 1000.0], "gamma": [0.3, 3.0, 30.0]}),
    "IFD-FSVM": Tuned(
        FuzzySVC(membership="mutual_distance", margin_ratio=0.7),
        {"C": [1.0, 30.0], "gamma": [0.3, 3.0, 30.0]},
    ),
    "GrC-SVDD": Tuned(GranularSVDD.paper(), {"delta": [0.02, 0.05, 0.3], "purity": [0.8, 1.0]}),
}
SEEN = []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y):
        SEEN.append((X, y))
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def original_and_changed():
    """Rows 70 on are the test rows. In the changed table the last 15 are wild and wrongly labelled."""
    X, y = make_classification(100, 4, weights=[0.7], flip_y=0.1, random_state=1)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.where(X[:, 0] > 0, "up", "down"))
    frame.loc[::9, "b"] = np.nan
    changed, labels = frame.copy(), y.copy()
    changed.loc[85:, list("abcd")] = 1000.0
    changed.loc[85:, "kind"] = "another"
    labels[85:] = 1 - labels[85:]
    splits = [(np.arange(70), np.arange(70, 100))]
    return Dataset(frame, y, splits), Dataset(changed, labels, splits)


def test_changing_test_rows_changes_no_input_to_any_fit():
    fits = []
    for data in original_and_changed():
        SEEN.clear()
        compare({"spy": Tuned(Spy(), {"setting": [0, 1]})}, {"t": data}, progress=False)
        fits.append(list(SEEN))
    assert len(fits[0]) == 2 * (3 + 1)
    np.testing.assert_equal(*fits)
    # Inner folds too are scaled by their own training rows.
    assert all((X.min(axis=0) == 0).all() and (X.max(axis=0) == 1).all() for X, _ in fits[0])


@pytest.mark.parametrize("name", METHODS)
def test_changing_test_rows_changes_no_fitted_model(name):
    original, changed = original_and_changed()
    result = compare({name: METHODS[name]}, {"original": original, "changed": changed}, progress=False)
    np.testing.assert_array_equal(*(result.cells(name, table)["inner"] for table in result.datasets))
    before, after = (result.predictions(name, table) for table in result.datasets)
    pd.testing.assert_frame_equal(before.loc[:84], after.loc[:84], rtol=1e-10)
    assert not np.allclose(before["score"].loc[85:], after["score"].loc[85:])


def test_shuffled_labels_score_at_chance_when_nested_but_not_best_on_test():
    X, y = make_classification(60, 4, weights=[0.65], random_state=0)
    tables = {f"shuffle {i}": (X, np.random.default_rng(i).permutation(y)) for i in range(20)}
    result = compare(METHODS, tables, scoring="balanced_accuracy", folds=3, progress=False)
    nested, flattering = result.table(), result.table(protocol="best_on_test")
    assert ((nested.mean() - 0.5).abs() < 3 * nested.sem()).all()
    assert (flattering.mean() > nested.mean() + 0.015).all()


def test_alter_changes_training_rows_only():
    X, y = np.arange(40.0)[:, None], np.arange(40) // 20
    kept, sizes = y.copy(), []

    def flip(X, y, rng):
        sizes.append(len(y))
        y[:] = 1 - y
        return X, y

    result = compare({"svm": FuzzySVC()}, {"t": (X, y)}, folds=4, alter=flip, progress=False)
    assert sizes == [30] * 4
    assert result.predictions("svm", "t")["truth"].tolist() == kept.tolist() == y.tolist()
    assert result.table("accuracy").iloc[0, 0] < 0.1
