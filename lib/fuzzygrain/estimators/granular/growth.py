"""Growing layers of balls on one table. Models that begin alike share their first layers."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .graded import best_attributes
from .greedy import GreedyOrders
from .layer import Layer
from .settings import Settings

KEPT_VALUES = 20_000_000  # how many numbers the shared layers may hold
LITERAL_ROWS = 2_000_000  # rows in one layer of the literal refinement, counting repeats


class Step:
    """A layer, and which of its balls are final: as a mask, and by their numbers."""

    def __init__(self, layer: Layer, final: np.ndarray) -> None:
        self.layer, self.final, self.finished = layer, final, final.nonzero()[0]


class ScaledTable:
    """The training rows, min-max scaled and sorted by class."""

    def __init__(self, X: np.ndarray, y: np.ndarray, names: np.ndarray | None) -> None:
        self.classes, codes = np.unique(y, return_inverse=True)
        if len(self.classes) < 2:
            raise ValueError(
                f"Two classes are needed, but y has only one class: {self.classes.tolist()[0]!r}."
            )
        self.names = list(range(X.shape[1])) if names is None else list(names)
        self.low = X.min(axis=0)
        span = X.max(axis=0) - self.low
        self.varying = span.nonzero()[0].tolist() or [0]  # a constant column cannot part classes
        self.span = np.where(span > 0, span, np.inf)
        self.sorting = codes.argsort(kind="stable")
        self.X, self.y = self.scale(X[self.sorting]), codes[self.sorting]

    def scale(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(((X - self.low) / self.span).clip(-1e9, 1e9))  # squares stay finite

    def columns(self, wanted: Iterable[Any]) -> list[int]:
        """Column numbers, from numbers or names."""
        numbers = []
        for column in wanted:
            if column not in (range(len(self.names)) if isinstance(column, Integral) else self.names):
                raise ValueError(f"order lists {column!r}, which is not a column of X.")
            numbers.append(int(column) if isinstance(column, Integral) else self.names.index(column))
        if len(set(numbers)) < len(numbers):
            raise ValueError("order lists a column twice.")
        return numbers


class Growth:
    """Grows the models of `candidates` on one table."""

    def __init__(self, table: ScaledTable, candidates: Sequence[Settings]) -> None:
        self.table = table
        self._varying = table.X.take(table.varying, axis=1)
        deltas = [float(s.delta) for s in candidates if s.delta != "auto"]
        self._greedy = GreedyOrders(self._varying, table.y, deltas) if deltas else None
        self._graded: dict[int, list[int]] = {}
        self._layers: dict[tuple, Layer] = {}
        self._steps: dict[tuple, Step] = {}
        self._held = 0

    def steps(self, settings: Settings) -> list[Step]:
        """Add attributes until every ball is pure enough, or none is left."""
        if self._held > KEPT_VALUES:
            self._layers, self._steps, self._held = {}, {}, 0
        order, depth = self._order(settings)
        form = (settings.purity, settings.refinement, settings.max_balls, settings.C, settings.bandwidth)
        attributes: tuple[int, ...] = ()
        steps: list[Step] = []
        for attribute in order:
            attributes += (attribute,)
            key = (attributes, depth, settings.solver, form)
            if (step := self._steps.get(key)) is None:
                layer = self.layer(attributes, steps, settings)
                purity = settings.purity - 1e-12 if len(attributes) < depth else 0
                step = self._steps[key] = Step(layer, layer.purities >= purity)
            steps.append(step)
            if len(step.finished) == len(step.final):
                break
        return steps

    def _order(self, settings: Settings) -> tuple[Iterable[int], int]:
        """The attributes in order, perhaps computed as they are read, and how many there are."""
        varying, k = self.table.varying, settings.n_neighbors
        if not isinstance(settings.order, str):
            order = self.table.columns(settings.order)
        elif settings.order == "random":
            order = check_random_state(settings.random_state).permutation(varying).tolist()
        elif self._greedy and settings.delta != "auto":
            return map(varying.__getitem__, self._greedy.order(float(settings.delta))), len(varying)
        else:
            if k not in self._graded:
                self._graded[k] = best_attributes(self._varying, self.table.y, k)
            order = [varying[a] for a in self._graded[k]]
        return order, len(order)

    def layer(self, attributes: tuple[int, ...], above: list[Step], settings: Settings) -> Layer:
        """The balls on `attributes` for the rows that the steps `above` leave open."""
        X, y = self.table.X, self.table.y
        if not above:
            rows, parent = np.arange(len(y)), np.zeros(len(y), dtype=np.intp)
        else:
            rows, parent = above[-1].layer.children(~above[-1].final, settings.refinement)
        if settings.refinement == "literal":
            _check_limit(above, y[rows], parent, settings.max_balls)
        fit = (settings.C, settings.bandwidth, settings.solver)
        key = (attributes, rows.tobytes(), parent.tobytes(), fit)
        if key not in self._layers:
            self._layers[key] = Layer(X, y, attributes, rows, parent, *fit)
            self._held += len(rows) * (len(self.table.classes) + len(attributes) + 4)
        return self._layers[key]


def _check_limit(above: list[Step], y: np.ndarray, parent: np.ndarray, max_balls: int) -> None:
    coming = 1 + np.count_nonzero(np.diff(y) | np.diff(parent))
    balls = coming + sum(len(step.final) for step in above)
    if balls > max_balls or len(y) > LITERAL_ROWS:
        raise ValueError(
            f"The literal refinement needs {balls:,} balls by layer {len(above) + 1}, with {len(y):,} rows "
            f"in that layer. The limits are max_balls={max_balls:,} and {LITERAL_ROWS:,} rows. Its balls "
            'overlap and multiply: use refinement="pool" or "partition", or a lower purity.'
        )
