"""What one worker of `FuzzySVCCV` does: try some candidates on some splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..solver.dual import MEMORY_ROWS
from ..solver.held_out import HeldOut
from ._inputs import Kernels
from ._legs import Fold, Leg, Outputs, fit_legs, sweep_legs
from ._pairs import Array
from ._scoring import Scoring
from ._training import Training

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]
WIDEST = 1.55  # a shared table over a training set; the rows left out still lengthen every step


class Shared(NamedTuple):
    """Splits that work on one table. Each one's test rows are a slice of it."""

    rows: Rows
    fitted: int  # no later row of the table is trained on
    splits: list[Split]
    tests: list[slice]

    @classmethod
    def of(cls, splits: list[Split]) -> "Shared":
        trains, tests = zip(*splits, strict=True)
        tested = np.concatenate(tests)
        uses = np.bincount(np.concatenate(trains), minlength=tested.max() + 1)
        crossed, uses[tested] = uses[tested].any(), 0
        ends = np.cumsum([np.count_nonzero(uses), *map(len, tests)]).tolist()
        rows, slices = np.concatenate([np.flatnonzero(uses), tested]), list(map(slice, ends, ends[1:]))
        return cls(rows, len(rows) if crossed else ends[0], splits, slices)

    def cut(self, pieces: int) -> Iterator["Shared"]:
        """Fewer splits on the same table, so that the results stay the same."""
        size = -(-len(self.splits) // pieces)
        for k in range(0, len(self.splits), size):
            yield Shared(self.rows, self.fitted, self.splits[k : k + size], self.tests[k : k + size])


def share_tables(splits: list[Split], most: int) -> Iterator[Shared]:
    """Runs of up to `most` splits on one table, where no fit would leave out too much of it."""
    start = 0
    while start < len(splits):
        tested = np.cumsum([len(test) for _, test in splits[start : start + most]])
        run = splits[start : start + np.count_nonzero(tested <= sum(map(len, splits[start])))]
        shared, start = Shared.of(run), start + len(run)
        if len(shared.rows) <= min(MEMORY_ROWS, *(WIDEST * len(train) for train, _ in run)):
            yield shared
        else:
            yield from (Shared.of([split]) for split in run)


@dataclass(frozen=True)
class Search:
    """It travels whole with each task: Dask would keep a bare array on one worker, which may die."""

    X: Array
    y: NDArray[Any]
    weights: Array | None
    kernels: Kernels
    scoring: Scoring

    def outputs(self, shared: Shared, legs: list[Leg]) -> list[Outputs]:
        """One for each split."""
        places = np.empty(len(self.y), dtype=np.intp)
        places[shared.rows] = np.arange(len(shared.rows))
        trains = [train for train, _ in shared.splits]
        folds = [Fold(self._training(a), places[a], b) for a, b in zip(trains, shared.tests, strict=True)]
        return sweep_legs(HeldOut(self.X[shared.rows], shared.fitted), folds, legs)

    def scores(self, shared: Shared, legs: list[Leg]) -> list[Array]:
        """For each split, a row of scores and a row for any tie-breaker."""
        tests = [test for _, test in shared.splits]
        if not all(self.scoring.is_quick(self.y[test], self._weights(test)) for test in tests):
            return [self._scores_of_models(*split, legs) for split in shared.splits]
        return [
            self.scoring.of_outputs(self.y[test], *outputs, self._weights(test))
            for test, outputs in zip(tests, self.outputs(shared, legs), strict=True)
        ]

    def pooled_scores(self, rows: Rows, outputs: list[Any]) -> Array:
        """Like `scores`, for the outputs of all the splits, whose test rows are `rows`."""
        labels, decisions = zip(*outputs, strict=True)
        joined = None if any(d is None for d in decisions) else np.hstack(decisions)
        return self.scoring.of_outputs(self.y[rows], np.hstack(labels), joined, self._weights(rows))

    def _scores_of_models(self, train: Rows, test: Rows, legs: list[Leg]) -> Array:
        rows = (self.X[test], self.y[test], self._weights(test))
        scores = {
            index: self.scoring.of_model(fit, *rows) for index, fit in fit_legs(self._training(train), legs)
        }
        return np.array([[scores[index] for index in sorted(scores)]], dtype=float)

    def _training(self, rows: Rows) -> Training:
        return Training(self.X[rows], self.y[rows], self._weights(rows), self.kernels)

    def _weights(self, rows: Rows) -> Array | None:
        return None if self.weights is None else self.weights[rows]
