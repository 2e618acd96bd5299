import numpy as np
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure

from fuzzygrain import GranularSVDD
from fuzzygrain.study.ball_plots import plot_layer, plot_layers
from fuzzygrain.tables import load_task


def test_outlines_lie_on_the_surfaces_of_the_balls():
    X, y = load_task("iris")
    model = GranularSVDD(order=[3, 2]).fit(X, y)
    axes = plot_layers(model, X, y, ax=Figure().subplots(1, 3))
    assert axes[0].get_title() == "Layer 1: 1 of 3 balls final" and not axes[2].axison
    outlines = [c for c in axes[1].collections if isinstance(c, ContourSet) and not c.filled]
    for ball, outline in zip(model.layers_[1], outlines, strict=True):
        points = np.zeros((len(outline.get_paths()[0].vertices), 4))
        points[:, [3, 2]] = outline.get_paths()[0].vertices
        np.testing.assert_allclose(ball.distance(points), ball.radius, rtol=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_every_layer_draws_and_names_stay_text():
    X, y = load_task("iris")
    X, y = X.add_prefix("$x^$ "), "$^$" + y
    model = GranularSVDD.paper().fit(X, y)
    figure = Figure(figsize=(12, 3))
    assert plot_layers(model, X, y, ax=figure.subplots(1, 4))[3].get_xlabel().startswith(r"\$x^\$")
    figure.draw_without_rendering()
    with pytest.raises(ValueError, match="layers 1 to 4"):
        plot_layer(model, X, y, layer=0)
