import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, OneClassSVM

from fuzzygrain import FuzzySVC
from fuzzygrain.study.course import toy
from fuzzygrain.study.plots import plot_boundary, plot_points

X, y = toy()


def outlines(ax):
    lines = [c for c in ax.collections if isinstance(c, ContourSet) and not c.filled]
    return [path.vertices for contours in lines for path in contours.get_paths()]


def areas(ax):
    return np.concatenate([c.get_sizes() for c in ax.collections if isinstance(c, PathCollection)])


def test_the_lines_lie_where_the_function_has_their_levels():
    ax = plot_boundary(lambda Z: 10 * Z[:, 0] - 5, X, y, margins=(1, -1))
    for line, place in zip(outlines(ax), [0.5, 0.4, 0.6], strict=True):
        np.testing.assert_allclose(line[:, 0], place)


def test_marker_area_is_proportional_to_the_membership_inside_a_pipeline():
    s = np.linspace(0.3, 1, len(y))
    model = make_pipeline(MinMaxScaler(), FuzzySVC(membership=s)).fit(X, y)
    drawn = areas(plot_boundary(model, X, y))
    np.testing.assert_allclose(drawn / drawn.max(), s)


def test_training_memberships_are_not_put_on_other_rows():
    model = FuzzySVC(membership="class_centre").fit(X, y)
    assert np.ptp(areas(plot_boundary(model, X[::2], y[::2]))) == 0


def test_a_detector_needs_no_labels():
    model = OneClassSVM(gamma=5, nu=0.2).fit(X)
    (line,) = outlines(plot_boundary(model, X))
    np.testing.assert_allclose(model.decision_function(line), 0, atol=0.01)


@pytest.mark.parametrize("model", [SVC(), KNeighborsClassifier()])
def test_three_classes_get_three_regions(model):
    three = np.repeat(["a", "b", "c"], [35, 25, 15])
    assert len(outlines(plot_boundary(model.fit(X, three), X, three))) == 3


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_names_stay_text_and_the_model_gets_its_columns():
    table, names = pd.DataFrame(X, columns=["$x^$", "b"]), np.where(y, "$y_$", "_other")
    ax = plot_boundary(SVC().fit(table, names), table, names)
    ax.figure.canvas.draw()
    assert len(ax.get_legend().get_texts()) == 2 and ax.get_ylabel() == "b"


def test_it_draws_on_the_axes_given():
    _, (left, right) = plt.subplots(1, 2)
    assert plot_points(X, y, ax=left) is left and not right.collections


def test_more_than_two_columns_are_refused():
    with pytest.raises(ValueError, match="two columns"):
        plot_boundary(SVC(), np.ones((4, 3)))
