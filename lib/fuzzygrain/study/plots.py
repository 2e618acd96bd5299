"""Pictures of two-column data and of the models fitted to it."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from . import style


def _two_columns(X: ArrayLike) -> np.ndarray:
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"Only two columns can be drawn, but X has shape {points.shape}")
    return points


def _colour(index: int) -> str:
    return style.PALETTE[index % len(style.PALETTE)]


def plot_points(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    membership: ArrayLike | None = None,
    ringed: ArrayLike | None = None,
    names: Mapping[Any, str] | None = None,
    legend: bool = True,
) -> Axes:
    """Scatter the rows, one colour and shape per class in sorted order.

    Marker area is proportional to `membership`. `ringed` picks rows to circle, such as support
    vectors, and `names` gives the labels their legend entries.
    """
    points, ax = _two_columns(X), ax or plt.gca()
    labels = np.zeros(len(points)) if y is None else np.asarray(y)
    area = np.full(len(points), 30.0)
    if membership is not None:
        weights = np.asarray(membership, dtype=float)
        area = weights * min(30 / weights.mean(), 100 / weights.max())
        area = np.maximum(area, 7)  # a row of weight 0 stays visible as a dot
    handles = []
    for index, label in enumerate(np.unique(labels)):
        rows, marker = labels == label, style.MARKERS[index % len(style.MARKERS)]
        look: dict[str, Any] = {"color": _colour(index), "marker": marker}
        ax.scatter(points[rows, 0], points[rows, 1], area[rows], edgecolors="white", lw=0.4, zorder=3, **look)
        if y is not None:  # an empty line gives the legend a marker of standard size
            handles += ax.plot([], [], ls="", label=style.plain((names or {}).get(label, label)), **look)
    if ringed is not None:
        rings = points[np.asarray(ringed)]
        ax.scatter(rings[:, 0], rings[:, 1], 120, facecolors="none", edgecolors=style.INK, lw=0.8, zorder=4)
    across, up = map(style.plain, X.columns) if hasattr(X, "columns") else ("$x_1$", "$x_2$")
    ax.set_xlabel(across, family=style.fonts())
    ax.set_ylabel(up, family=style.fonts())
    if legend and handles:
        font = {"family": style.fonts(), "size": 9}
        key = ax.legend(handles, ["class"] * len(handles), prop=font, handletextpad=0.1)
        # Named afterwards, because Matplotlib 3.9 drops a name that starts with an underscore.
        for text, handle in zip(key.get_texts(), handles, strict=True):
            text.set_text(handle.get_label())
    return ax


def _on_grid(function: Callable[[Any], Any], X: Any, steps: int) -> tuple[np.ndarray, ...]:
    """`function` on a grid a little wider than the data, called with the same column names as X."""
    points = _two_columns(X)
    pad = 0.08 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    across, up = np.meshgrid(*np.linspace(points.min(axis=0) - pad, points.max(axis=0) + pad, steps).T)
    grid = np.column_stack([across.ravel(), up.ravel()])
    values = function(type(X)(grid, columns=X.columns) if hasattr(X, "columns") else grid)
    return across, up, np.asarray(values).reshape(across.shape)


def _tint(index: int) -> np.ndarray:
    return 0.9 + 0.1 * np.array(to_rgb(_colour(index)))


def plot_boundary(
    model: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    margins: tuple[float, ...] = (),
    membership: ArrayLike | None = None,
    **points: Any,
) -> Axes:
    """Shade where a model predicts each class, draw the boundary, and scatter the rows on top.

    `model` is a fitted classifier, outlier detector or pipeline, or a function of an array of points that
    is positive on the side of the larger label. `margins` are further levels of that function, drawn
    dashed. Marker area shows `membership`, by default the model's own `membership_` when X has as many
    rows. Other keywords go to `plot_points`.
    """
    ax = ax or plt.gca()
    classes = getattr(model, "classes_", ())
    if len(classes) > 2 or not (callable(model) or hasattr(model, "decision_function")):
        across, up, predicted = _on_grid(model.predict, X, 200)
        for index, label in enumerate(classes):
            region = (predicted == label).astype(float)
            ax.contourf(across, up, region, [0.5, 1.5], colors=[_tint(index)])
            ax.contour(across, up, region, [0.5], colors=style.INK, linewidths=0.8)
    else:
        across, up, values = _on_grid(getattr(model, "decision_function", model), X, 120)
        reach = np.abs(values).max() + 1
        tints = [_tint(0), _tint(1)] if y is not None else [np.ones(3), _tint(0)]
        ax.contourf(across, up, values, [-reach, 0, reach], colors=tints)
        ax.contour(across, up, values, [0], colors=style.INK, linewidths=1.5)
        if margins:
            ax.contour(across, up, values, sorted(margins), colors=style.GREY, linewidths=1, linestyles="--")
    if membership is None:
        own: Any = getattr(model[-1] if hasattr(model, "steps") else model, "membership_", ())
        membership = own if np.shape(own) == np.shape(X)[:1] else None
    return plot_points(X, y, ax=ax, membership=membership, **points)
