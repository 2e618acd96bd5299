"""scikit-learn's own checks."""

import pytest
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from fuzzygrain import SVDD, FuzzySVC, FuzzySVCCV

ESTIMATORS = [FuzzySVC(), SVDD(), FuzzySVCCV(Cs=(1, 10), memberships=("lof_balanced",), cv=2)]
REPEATS = {"check_sample_weight_equivalence_on_dense_data": "A repeat also changes LOF and gamma."}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda _: REPEATS)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_feature_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
