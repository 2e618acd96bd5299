"""Pictures of a fitted `GranularSVDD`, layer by layer."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from . import style
from .plots import plot_points

STEPS = 120


def plot_layer(
    model: Any, X: ArrayLike, y: ArrayLike, *, layer: int = 1, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """Draw the balls of one layer over the rows: final balls shaded, the others dashed.

    Layer 1 has one attribute, so its balls are intervals, drawn along a line for each class. Deeper
    layers are drawn on the first and the newest attribute; from layer 3 on, an outline is the cut
    through the ball at the mean of its support vectors. X and y are the training rows.
    """
    layers = model.layers_
    if layer not in range(1, len(layers) + 1):
        raise ValueError(f"The model has layers 1 to {len(layers)}; got layer={layer!r}.")
    points, ax, balls = validate_data(model, X, dtype=float, reset=False), ax or plt.gca(), layers[layer - 1]
    codes, width = np.searchsorted(model.classes_, np.asarray(y)), len(balls[0].attributes)
    across, up = model.attribute_order_[[0, width - 1]]
    names = [style.plain(a if isinstance(a, str) else f"column {a}") for a in balls[0].attributes]
    heights = points[:, up] if width > 1 else codes
    plot_points(np.c_[points[:, across], heights], y, ax=ax, legend=False)
    handles = ax.get_legend_handles_labels()[0]
    for ball in balls:
        code = int(np.searchsorted(model.classes_, ball.label))
        if width > 1:
            _outline(ax, ball, points, (across, up), code)
        else:
            _interval(ax, ball, points, across, code)
    ax.set_xlabel(names[0], family=style.fonts())
    ax.set_ylabel(names[-1] if width > 1 else "class", family=style.fonts())
    if width == 1:
        ax.set_ylim(-0.5, len(model.classes_) - 0.5)
        ax.set_yticks(range(len(model.classes_)), map(style.plain, model.classes_), family=style.fonts())
    ax.set_title(f"Layer {layer}: {sum(ball.final for ball in balls)} of {len(balls)} balls final")
    if legend:
        handles.append(Line2D([], [], color=style.GREY, lw=1.2, label="final ball"))
        handles.append(Line2D([], [], color=style.GREY, lw=1.2, ls="--", label="impure ball"))
        ax.legend(handles=handles, prop={"family": style.fonts(), "size": 9})
    return ax


def plot_layers(model: Any, X: ArrayLike, y: ArrayLike, *, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """`plot_layer` for the first layers, one on each of the axes `ax`; by default up to three new ones."""
    depth = len(model.layers_)
    if ax is None:
        ax = list(plt.subplots(1, min(depth, 3), figsize=(3 * min(depth, 3), 3.4), squeeze=False)[1][0])
    for layer, panel in enumerate(ax, start=1):
        if layer <= depth:
            plot_layer(model, X, y, layer=layer, ax=panel, legend=layer == min(depth, len(ax)))
        else:
            panel.set_axis_off()
    return list(ax)


def _range(values: np.ndarray, steps: int) -> np.ndarray:
    pad = 0.08 * (np.ptp(values) or 1)
    return np.linspace(values.min() - pad, values.max() + pad, steps)


def _interval(ax: Axes, ball: Any, points: np.ndarray, column: int, code: int) -> None:
    line = np.tile(points[0], (5 * STEPS, 1))
    line[:, column] = _range(points[:, column], len(line))
    outside = ball.distance(line) - ball.radius
    # Two rows of the same values, closed above and below, so that each stretch inside is one box.
    heights = code + np.array([-0.301, -0.3, 0.3, 0.301])
    closed = np.ones(len(line))
    _draw(ax, ball, line[:, column], heights, np.array([closed, outside, outside, closed]), code)


def _outline(ax: Axes, ball: Any, points: np.ndarray, columns: tuple[int, int], code: int) -> None:
    across, up = (_range(points[:, column], STEPS) for column in columns)
    grid = np.tile(ball.alpha @ points[ball.support], (STEPS**2, 1))
    grid[:, columns[0]], grid[:, columns[1]] = np.tile(across, STEPS), np.repeat(up, STEPS)
    _draw(ax, ball, across, up, ball.distance(grid).reshape(STEPS, STEPS) - ball.radius, code)


def _draw(ax: Axes, ball: Any, across: np.ndarray, up: np.ndarray, outside: np.ndarray, code: int) -> None:
    if outside.min() >= 0:  # a ball of one point has no outline
        return
    colour = style.PALETTE[code % len(style.PALETTE)]
    ax.contour(
        across, up, outside, [0], colors=colour, linewidths=1.2, linestyles="-" if ball.final else "--"
    )
    if ball.final:
        ax.contourf(across, up, outside, [-2, 0], colors=colour, alpha=0.15)
