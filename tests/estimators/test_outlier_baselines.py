import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from fuzzygrain import SMAOD
from fuzzygrain.estimators.outlier_baselines import MAX_ROWS, dis, knn, ned, seq
from fuzzygrain.tables import load_task

# True outliers among the top k, from a separate implementation of the same formulas.
REFERENCE = {
    ("annealing_rare", 0.3, (80, 105, 140, 175, 209)): {
        "linear": [47, 68, 86, 94, 94],
        "sqrt": [53, 74, 85, 93, 94],
        ned: [48, 66, 80, 87, 92],
        seq: [33, 44, 71, 87, 93],
        dis: [13, 23, 36, 44, 50],
        knn: [33, 38, 49, 61, 71],
    },
    ("breast_cancer", 2, (4, 8, 16, 24, 32, 40, 49, 56, 64)): {
        "linear": [3, 7, 15, 22, 26, 33, 37, 39, 39],
        ned: [4, 7, 14, 19, 24, 31, 34, 38, 39],
        seq: [3, 7, 14, 21, 28, 32, 36, 39, 39],
        dis: [3, 6, 12, 17, 23, 29, 37, 39, 39],
        knn: [4, 8, 15, 21, 26, 30, 37, 39, 39],
    },
    ("lymphography_rare", 0.2, (7, 8, 9, 12, 15, 20)): {
        "linear": [5, 5, 6, 6, 6, 6],
        ned: [4, 4, 4, 4, 5, 6],
        seq: [5, 5, 5, 6, 6, 6],
        dis: [5, 5, 6, 6, 6, 6],
        knn: [4, 4, 4, 4, 5, 6],
    },
}
CODES = np.random.default_rng(0).integers(0, 4, (800, 6))


@pytest.mark.parametrize(("task", "divisor", "ks"), REFERENCE)
def test_hits_on_the_papers_tables(task, divisor, ks):
    X, y = load_task(task)
    for method, expected in REFERENCE[task, divisor, ks].items():
        model = SMAOD(radius_divisor=divisor, weight=method)
        scores = method(X) if callable(method) else model.fit(X).outlier_factor_
        ranked = y.to_numpy()[np.argsort(-scores, kind="stable")]
        assert [ranked[:k].sum() for k in ks] == expected, method


def test_dis_and_knn_follow_the_hamming_distance():
    distances = (6 * cdist(CODES, CODES, "hamming")).round()
    assert_allclose(dis(CODES), (distances > 3).mean(axis=1))
    assert_allclose(dis(CODES, distance=5), (distances > 5).mean(axis=1))
    assert_allclose(knn(CODES), np.sort(distances)[:, 5])


@pytest.mark.parametrize(("radius", "steps"), [(None, 0), (1 / 3, 1)])
def test_ned_follows_its_double_sum(radius, steps):
    X = CODES[:100]
    sizes = (abs(X[:, None] - X) <= steps).sum(axis=1)
    assert_allclose(ned(X * 0.1, radius=radius), ((sizes[:, None] - sizes) ** 2).sum(axis=(1, 2)) / 100**2)


def test_gaps_are_one_value():
    assert list(knn(pd.DataFrame({"x": [None, np.nan, "a"]}), k=1)) == [0, 0, 1]


def test_refusals():
    with pytest.raises(ValueError, match="Use SMAOD"):
        dis(np.zeros((MAX_ROWS + 1, 1)))
    with pytest.raises(ValueError, match="k must"):
        knn(CODES[:5])
    with pytest.raises(ValueError, match="radius"):
        ned(CODES, radius=-1)
