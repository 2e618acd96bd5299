"""The drawing and table layout behind notebook 04."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...estimators.smaod import SMAOD
from .. import style

WEIGHT_COLOURS = {"linear": style.colour("SMAOD"), "sqrt": style.INDIGO, "log": style.TEAL}


def _landscape(ax: Axes, points: np.ndarray, model: SMAOD, flagged: int) -> None:
    """The factor over the plane, the rows, and rings round the highest."""
    low, high = points.min(axis=0), points.max(axis=0)
    x, y = np.meshgrid(*np.linspace(low - (high - low) / 10, high + (high - low) / 10, 110).T)
    factor = -model.score_samples(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    extent = (x.min(), x.max(), y.min(), y.max())
    image = ax.imshow(factor, origin="lower", extent=extent, aspect="auto", cmap="Oranges", alpha=0.7)
    ax.figure.colorbar(image, ax=ax, label="NSOF")
    ax.scatter(points[:, 0], points[:, 1], s=9, color=style.INK)
    top = np.argsort(-model.outlier_factor_, kind="stable")[:flagged]
    ax.scatter(
        points[top, 0], points[top, 1], s=110, facecolors="none", edgecolors=style.BLUE, linewidths=1.6
    )
    ax.set(xlabel="attribute 1", ylabel="attribute 2")


def strips(points: np.ndarray, row: int, lam: float) -> Figure:
    """One row's two neighbourhoods, beside the factor that such counts give."""
    model = SMAOD(radius_divisor=lam).fit(points)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.9))
    _landscape(right, points, model, 5)
    right.set_title(f"λ = {lam:g}: the five highest rows are ringed")
    low, high = points[row] - model.radii_, points[row] + model.radii_
    near = np.abs(points - points[row]) <= model.radii_
    left.axvspan(low[0], high[0], color=style.SKY, alpha=0.25, linewidth=0)
    left.axhspan(low[1], high[1], color=style.GREEN, alpha=0.18, linewidth=0)
    left.add_patch(Rectangle((low[0], low[1]), *2 * model.radii_, fill=False, edgecolor=style.INK))
    left.scatter(*points.T, s=14, c=np.where(near.any(axis=1), style.INK, style.LIGHT))
    left.scatter(*points[row], s=170, marker="*", color=style.VERMILION, edgecolors="white")
    upright, level = near.sum(axis=0)
    left.set_title(
        f"{upright} rows in the upright strip, {level} in the level one, {near.all(axis=1).sum()} in both"
    )
    left.set(xlabel="attribute 1", ylabel="attribute 2", xlim=right.get_xlim(), ylim=right.get_ylim())
    return figure


def hit_table(ours: pd.DataFrame, published: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Hits, coverage and published hits against k: as numbers, and as cells such as "47 (25 %) [60]"."""
    numbers = pd.DataFrame({"top %": 100 * ours.index / len(y)}, index=ours.index)
    cells = numbers.map("{:.1f}".format)
    for method, hits in ours.items():
        coverage = 100 * hits / y.sum()
        numbers[f"{method} hits"], numbers[f"{method} coverage %"] = hits, coverage
        numbers[f"{method} published"] = published[method]
        printed = published[method].map("[{:.0f}]".format, na_action="ignore").astype(object).fillna("[–]")
        cells[method] = hits.astype(str) + coverage.map(" ({:.0f} %) ".format) + printed
    return numbers, cells


def hit_curves(ours: pd.DataFrame, published: pd.DataFrame, outliers: int) -> Figure:
    """Our hits beside the published ones, with coverage on the right-hand axis."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.7), sharey=True)
    for ax, table, title in zip(axes, (ours, published), ("Ours", "Published"), strict=True):
        for i, (method, marker) in enumerate(zip(ours, style.MARKERS, strict=False)):
            # Lines that coincide stay visible: each is thinner than the one beneath it.
            look = {"color": style.colour(method), "linewidth": 3.2 - 0.55 * i, "markersize": 10 - 1.5 * i}
            ax.plot(table.index, table[method], marker=marker, label=method, **look)
        lost = ["", " (SMAOD's row is lost)", " (one SMAOD value survives)"]
        note = lost[0 if table is ours else 1 + bool(table["SMAOD"].count())]
        ax.set(title=title + note, xlabel="k, the number of rows flagged", xticks=table.index)
        ax.grid(axis="y")
    axes[0].set_ylabel("true outliers among them")
    axes[0].locator_params(axis="y", integer=True)
    scale = 100 / outliers
    axes[1].secondary_yaxis("right", functions=(lambda v: v * scale, lambda v: v / scale)).set_ylabel(
        "coverage, %"
    )
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def lambda_curves(
    sweep: pd.DataFrame, chosen: Mapping[str, float], ks: Mapping[str, int], published: tuple[float, int]
) -> Figure:
    """Hits and AUC against λ. `sweep` has the columns table, weight, λ, hits and AUC."""
    figure, axes = plt.subplots(2, 3, figsize=(9, 5.4), sharex=True)
    for column, name in zip(axes.T, chosen, strict=True):
        for ax, metric in zip(column, ("hits", "AUC"), strict=True):
            for (weight, colour), line in zip(WEIGHT_COLOURS.items(), ("-", "--", ":"), strict=True):
                part = sweep[(sweep["table"] == name) & (sweep["weight"] == weight)]
                ax.plot(part["λ"], part[metric], line, color=colour, label=f"{weight} weight")
            ax.axvline(chosen[name], color=style.GREY, linewidth=1, label="the paper's λ")
        column[0].set(title=name, ylabel=f"hits in the top {ks[name]}")
        column[0].locator_params(axis="y", integer=True, min_n_ticks=1)
        column[1].set(xscale="log", xlabel="λ (larger is narrower)", ylabel="AUC")
        column[1].set_xticks([0.1, 0.3, 1, 3, 10], ["0.1", "0.3", "1", "3", "10"])
    axes[0, 0].plot(*published, "*", color=style.INK, markersize=11, label="published")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def blind_spot(points: np.ndarray, model: SMAOD) -> Figure:
    """The factor over a table whose last row is an odd combination."""
    figure, ax = plt.subplots(figsize=(6, 4))
    _landscape(ax, points, model, 10)
    ax.scatter(points[-1, 0], points[-1, 1], s=220, marker="*", color=style.BLUE, edgecolors="white")
    return figure


def growth(costs: pd.DataFrame, slopes: Sequence[float]) -> Figure:
    """Comparisons against rows, on logarithmic axes."""
    figure, ax = plt.subplots(figsize=(6.4, 3.8))
    colours = (style.GREY, style.VERMILION, style.BLUE, style.GREEN)
    for (name, cost), slope, colour, marker in zip(
        costs.items(), slopes, colours, style.MARKERS, strict=False
    ):
        ax.loglog(cost.index, cost, marker=marker, color=colour, label=f"{name}: slope {slope:.2f}")
    ax.set(xlabel="rows, n", ylabel="comparisons")
    ax.set_xticks(costs.index, [f"{n:,}" for n in costs.index])
    ax.set_xticks([], minor=True)
    ax.legend()
    return figure
