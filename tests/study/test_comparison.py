import pickle
import time

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, matthews_corrcoef
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from fuzzygrain import FuzzySVC, compare, metrics
from fuzzygrain.study.comparison import Dataset, Tuned

GRID = {"C": [1.0, 30.0], "gamma": [0.3, 3.0]}
X, y = make_classification(90, 4, weights=[0.7], flip_y=0.1, random_state=0)


def run(methods, data=(X, y), **options):
    return compare(methods, {"t": data}, **{"folds": 3, "progress": False, **options})


def test_both_protocols_match_scikit_learn():
    result = run({"svc": Tuned(SVC(), GRID)}, seed=4)
    outer, inner = (StratifiedKFold(3, shuffle=True, random_state=4) for _ in range(2))
    model, grid = make_pipeline(MinMaxScaler(), SVC()), {f"svc__{k}": v for k, v in GRID.items()}
    scorer = make_scorer(metrics.g_mean)
    scoring = {"g_mean": scorer, "auc": "roc_auc", "f1": "f1", "average_precision": "average_precision"}
    search = GridSearchCV(model, grid, scoring=scorer, cv=inner)
    expected = cross_validate(search, X, y, cv=outer, scoring=scoring)
    for name in scoring:
        np.testing.assert_allclose(
            result.scores.query("protocol == 'nested'")[name], expected[f"test_{name}"]
        )
    flattering = GridSearchCV(model, grid, scoring=scorer, cv=outer).fit(X, y)
    assert result.table(protocol="best_on_test").loc["t", "svc"] == pytest.approx(flattering.best_score_)
    cells = result.cells("svc").groupby(["C", "gamma"])["g_mean"].mean()
    np.testing.assert_allclose(cells, flattering.cv_results_["mean_test_score"])


@pytest.mark.parametrize("protocol", ["nested", "best_on_test"])
def test_one_protocol_alone_gives_the_same_scores(protocol):
    methods = {"svc": Tuned(SVC(), GRID)}
    alone = run(methods, protocols=[protocol])
    pd.testing.assert_frame_equal(alone.table("auc"), run(methods).table("auc", protocol))


def test_ties_go_to_the_earliest_candidate():
    result = run({"svc": Tuned(SVC(), {"cache_size": [30, 10, 20]})})
    assert all(params == {"cache_size": 30} for params in result.chosen["params"])


def test_predictions_are_in_row_order_and_give_the_scores():
    names = pd.Series(y, index=np.arange(90)[::-1]).map({0: "usual", 1: "odd"})  # the rare class sorts first
    result = run({"svc": Tuned(SVC(), GRID)}, (pd.DataFrame(X, index=names.index), names))
    rows = pickle.loads(pickle.dumps(result)).predictions("svc", "t")
    assert rows["truth"].tolist() == names.tolist()
    assert ((rows["score"] > 0) == (rows["prediction"] == "odd")).all()
    recalls = [metrics.recall(part["truth"], part["prediction"], "odd") for _, part in rows.groupby("fold")]
    assert result.table("recall").iloc[0, 0] == pytest.approx(np.mean(recalls))
    assert result.table("auc").iloc[0, 0] > 0.7


def test_naming_the_other_class_positive_swaps_the_recalls():
    usual, swapped = run({"nb": GaussianNB()}), run({"nb": GaussianNB()}, positive=0)
    np.testing.assert_allclose(usual.scores["majority_recall"], swapped.scores["recall"])
    np.testing.assert_allclose(usual.scores["auc"], swapped.scores["auc"])


def test_results_do_not_depend_on_the_workers_even_when_unseeded():
    methods = {"forest": RandomForestClassifier(3), "svc": Tuned(SVC(), GRID)}
    pd.testing.assert_frame_equal(run(methods).scores, run(methods, n_jobs=2).scores, check_exact=True)


def test_a_method_does_not_fan_out_inside_a_worker():
    seen = []

    def spy(X, y):
        seen.append(joblib.effective_n_jobs(-1))
        return np.ones(len(y))

    with joblib.parallel_config(backend="threading"):
        run({"spy": FuzzySVC(membership=spy)}, n_jobs=2)
    assert seen == [1, 1, 1]


def test_memberships_are_tuned_over_the_grid():
    def ones(X, y):
        return np.ones(len(y))

    result = run(
        {"mine": ones, "named": Tuned("uniform", GRID), "svc": Tuned(SVC(tol=1e-7), GRID)}, grid=GRID
    )
    assert np.ptp(result.table().to_numpy()) < 1e-9


def test_text_columns_gaps_and_dates_work():
    frame = pd.DataFrame(
        {
            "城市": np.where(y == 1, "北京", None),
            "size": pd.array(np.where(X[:, 0] > 1, np.nan, X[:, 0]), dtype="Float64"),
            "day": pd.date_range("2020-01-01", periods=90, tz="UTC"),
            "empty": np.nan,
        }
    )
    assert run({"svc": SVC()}, (frame, y)).table().iloc[0, 0] == 1


def test_a_pipeline_can_have_the_raw_columns():
    frame = pd.DataFrame({"signal": y * 5.0, "noise": X[:, 0]})
    model = make_pipeline(make_column_transformer(("passthrough", ["signal"])), SVC())
    assert run({"pipeline": model}, (frame, y), encode=False).table().iloc[0, 0] == 1


def test_an_outlier_detector_flags_the_positive_class():
    labels = np.arange(90) < 6
    far = X + 30 * labels[:, None] * np.random.default_rng(0).normal(size=X.shape)
    result = run({"lof": LocalOutlierFactor(novelty=True)}, (far, labels))
    assert result.table("auc").iloc[0, 0] == result.table("recall").iloc[0, 0] == 1


def test_a_scoring_function_of_the_user():
    result = run({"knn": Tuned(KNeighborsClassifier(), {"n_neighbors": [1, 5]})}, scoring=matthews_corrcoef)
    parts = result.predictions("knn", "t").groupby("fold")
    expected = np.mean([matthews_corrcoef(part["truth"], part["prediction"]) for _, part in parts])
    assert result.table().iloc[0, 0] == pytest.approx(expected)


def test_fewer_minority_rows_than_folds_means_fewer_folds():
    result = run({"svc": Tuned(SVC(), GRID)}, (X, np.arange(90) < 4), folds=10)
    assert result.scores["fold"].max() == 3
    assert result.scores["g_mean"].notna().all()


def test_a_tiny_class_among_many_keeps_the_folds():
    result = run({"knn": KNeighborsClassifier()}, (X, np.where(np.arange(90) == 0, 2, y)), folds=10)
    assert result.scores["fold"].max() == 9
    np.testing.assert_allclose(result.scores["recall"], result.scores["balanced_accuracy"])


def test_a_subclass_is_judged_by_its_own_fit():
    class Contrary(FuzzySVC):
        def fit(self, X, y):
            return super().fit(X, 1 - y)

    table = run({"plain": FuzzySVC(), "contrary": Contrary()}).table("accuracy")
    assert table.loc["t", "contrary"] == pytest.approx(1 - table.loc["t", "plain"])


def test_a_method_that_writes_into_its_input_harms_no_other():
    class Vandal(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            X[:], y[:] = 0, 0
            return self

        def predict(self, X):
            X[:] = 0
            return np.zeros(len(X), dtype=int)

    together = run({"vandal": Vandal(), "nb": GaussianNB()}).select(["nb"])
    pd.testing.assert_frame_equal(together.scores, run({"nb": GaussianNB()}).scores)


def test_progress_is_shown(capsys, monkeypatch):
    monkeypatch.delenv("FUZZYGRAIN_HEADLESS", raising=False)
    run({"nb": GaussianNB()}, progress=True, alter=lambda X, y, rng: time.sleep(0.7) or (X, y))
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("method", "data", "options", "message"),
    [
        (SVC(), (X, np.zeros(90)), {}, "'t'.*one class"),
        (SVC(), (X, np.arange(90) < 1), {}, "False: 89, True: 1"),
        (Tuned(SVC(), GRID), (X, np.arange(90) < 2), {}, "Too few training rows"),
        (SVC(), (X, y[:5]), {}, "90 rows.*5 labels"),
        (SVC(), (X, X[:, 0]), {}, "measurements"),
        (SVC(), (X, np.where(y, "a", None)), {}, "no label"),
        (SVC(), (pd.DataFrame({"speed": np.where(y, np.inf, 0)}), y), {}, "'speed'.*infinite"),
        (SVC(), Dataset(X, y, splits=[(np.arange(60), np.arange(50, 90))]), {}, "both"),
        (SVC(), X, {}, "pair"),
        (SVC(), (X, y), {"positive": 7}, "7 is not among"),
        (SVC(), (X, y), {"scoring": "gmean"}, "g_mean"),
        (SVC(), (X, y), {"folds": 1}, "folds"),
        (SVC(), (X, np.arange(90) % 3), {"scoring": "auc"}, "two classes"),
        (Tuned(SVC(), GRID), (X, np.arange(90) % 3), {"scoring": "auc"}, "two classes"),
        (Tuned(SVC(), {"c": [1]}), (X, y), {}, "Invalid parameter 'c'"),
        (Tuned(SVC(), {"C": 1}), (X, y), {}, "list of values"),
        (SVC, (X, y), {}, "instance"),
        (LinearRegression(), (X, y), {}, "regressor"),
        ("loff", (X, y), {}, "loff"),
    ],
)
def test_bad_input_gets_a_clear_error(method, data, options, message):
    with pytest.raises(ValueError, match=message):
        run({"m": method}, data, **options)


def test_a_failing_method_is_named():
    with pytest.raises(ValueError, match="While running 'broken' on fold 0 of 't'"):
        run({"broken": SVC(C=-1)})
