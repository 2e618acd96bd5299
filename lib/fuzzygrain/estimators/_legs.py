"""Many candidates as a few walks along C, and what each candidate says about held-out rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..qp.kernels import Kernel
from ..solver.dual import MEMORY_ROWS
from ..solver.held_out import HeldOut
from ..solver.plane import snap
from ._inputs import positive
from ._pairs import Array, join, winners
from ._training import Training

Outputs = tuple[NDArray[Any], Array | None]  # each candidate's labels and, for two classes, decision values


class Leg(NamedTuple):
    """One walk along the rising `Cs`. It serves the candidates `indices`, each at its step and with its λ."""

    model: Any
    gamma: Any
    Cs: Array
    steps: NDArray[np.intp]
    ratios: Array
    indices: NDArray[np.intp]


class Fold(NamedTuple):
    """A training table, where each of its rows stands in a larger table, and the rows of that to decide."""

    training: Training
    places: NDArray[np.intp]
    test: slice


def sweep_legs(held_out: HeldOut, folds: list[Fold], legs: list[Leg]) -> list[Outputs]:
    """The outputs on each fold. The folds' trainings have the same `kernels`."""
    count, outputs = sum(len(leg.indices) for leg in legs), []
    for training, _, test in folds:
        labels = np.empty((count, test.stop - test.start), dtype=training.classes.dtype)
        outputs.append((labels, np.empty(labels.shape) if len(training.classes) == 2 else None))
    for leg in legs:
        kernel, ratios = folds[0].training.kernels.of(leg.model, leg.gamma), leg.ratios[:, None, None]
        for fold, (labels, scores) in zip(folds, outputs, strict=True):
            classes, (stretch, shift) = fold.training.classes, fold.training.unequal_margins(ratios)
            joined = join(stretch * _decisions(held_out, fold, leg, kernel)[leg.steps] + shift, len(classes))
            labels[leg.indices] = winners(joined, classes)
            if scores is not None:
                scores[leg.indices] = joined
    return outputs


def sweep_split(training: Training, new: Array, legs: list[Leg]) -> Outputs:
    """The outputs on the rows `new`."""
    table, n = np.concatenate([training.X, new]), len(training.X)
    return sweep_legs(HeldOut(table, n), [Fold(training, np.arange(n), slice(n, len(table)))], legs)[0]


def can_hold_out(model: Any, rows: int, classes: int) -> bool:
    """Whether `HeldOut` can solve this model on a table of so many rows."""
    return classes == 2 and rows <= MEMORY_ROWS and model.kernel != "linear" and model.solver == "auto"


def _decisions(held_out: HeldOut, fold: Fold, leg: Leg, kernel: Kernel) -> Array:
    """[C, test row, pair], with equal margins."""
    training, pairs = fold.training, fold.training.pairs
    if not can_hold_out(leg.model, len(held_out.table), len(pairs.classes)):
        path = training.path(leg.model, leg.gamma, leg.Cs)
        return snap(path.sums()(held_out.table[fold.test]) + path.intercepts, path.slacks).swapaxes(0, 1)
    s = training.memberships(leg.model, kernel) * training.weights[pairs.rows]
    ends: Any = np.bincount(fold.places[pairs.rows], s * pairs.signs, held_out.fitted)
    return held_out.decisions(kernel, ends, leg.Cs, positive("tol", leg.model.tol), fold.test)[..., None]


def fit_legs(training: Training, legs: list[Leg]) -> Iterator[tuple[int, Any]]:
    """Every candidate's index and fitted model."""
    for leg in legs:
        path = training.path(leg.model, leg.gamma, leg.Cs)
        for index, step, ratio in zip(leg.indices.tolist(), leg.steps, leg.ratios.tolist(), strict=True):
            model = leg.model._with({"C": float(leg.Cs[step]), "gamma": leg.gamma, "margin_ratio": ratio})
            yield index, model._adopt(training, path, step, ratio)
