"""From layers of balls to a score for each class, by each reading of "the nearest ball"."""

from functools import lru_cache, partial

import numpy as np

from ..._threads import map_blocks
from ...solver.balls import lower_to_least
from ...spatial.votes import votes
from .growth import KEPT_VALUES, ScaledTable, Step
from .settings import Settings

BLOCK_VALUES = 1_000_000  # distances held at once
SMALLEST_RADIUS = 1e-6  # a ball of one row has none to divide by


class Decision:
    """Decides the rows X, with any model grown on `table`. Steps that models share are read once."""

    def __init__(self, table: ScaledTable, X: np.ndarray) -> None:
        self.table, self.Z = table, table.scale(X)
        kept = KEPT_VALUES // ((len(X) + len(table.y)) * (len(table.classes) + 4))  # an entry keeps its layer
        self._least = lru_cache(maxsize=kept)(partial(_least_by_class, self.Z, len(table.classes)))

    def scores(self, steps: list[Step], settings: Settings) -> np.ndarray:
        """[row, class]: the class with the highest score is predicted."""
        if settings.nearest == "vote":
            return self._descend(steps, settings.n_neighbors)[0]
        least = np.full((len(self.Z), len(self.table.classes)), np.inf)
        for step in steps:
            if len(step.finished):
                np.minimum(least, self._least(step, settings.nearest), out=least)
        return -least

    def explained(self, steps: list[Step], settings: Settings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scores, and for each row the step and the ball in it that decide."""
        if settings.nearest == "vote":
            return self._descend(steps, settings.n_neighbors)
        scores = self.scores(steps, settings)
        winner, best = scores.argmax(axis=1), -scores.max(axis=1)
        depth, ball = np.full(len(best), -1), np.full(len(best), -1)
        for number, step in enumerate(steps):
            for b in step.finished:
                rows = ((depth < 0) & (winner == step.layer.labels[b])).nonzero()[0]
                measure = _measure(step, self.Z[rows], np.array([b]), settings.nearest)[0]
                rows = rows[measure <= best[rows]]
                depth[rows], ball[rows] = number, b
        return scores, depth, ball

    def _descend(self, steps: list[Step], k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Layer by layer, a row's neighbours vote for a ball. The first final ball to win decides."""
        scores = np.zeros((len(self.Z), len(self.table.classes)))
        depth, ball = np.full(len(scores), -1), np.full(len(scores), -1)
        for number, step in enumerate(steps):
            waiting, layer = (depth < 0).nonzero()[0], step.layer
            if not (len(waiting) and len(step.finished)):
                continue
            members = self.table.X[np.ix_(layer.rows, layer.attributes)]
            shares, nearest = votes(
                members, self.table.y[layer.rows], self.Z[np.ix_(waiting, layer.attributes)], k
            )
            winner = layer.starts.searchsorted(nearest, side="right") - 1
            done = step.final[winner]
            scores[waiting[done], : shares.shape[1]] = shares[done]
            depth[waiting[done]], ball[waiting[done]] = number, winner[done]
        return scores, depth, ball


def _least_by_class(Z: np.ndarray, classes: int, step: Step, nearest: str) -> np.ndarray:
    balls = step.finished
    labels, least = step.layer.labels[balls], np.full((len(Z), classes), np.inf)
    map_blocks(
        lambda a, b: lower_to_least(_measure(step, Z[a:b], balls, nearest), labels, least[a:b]),
        len(Z),
        1 + BLOCK_VALUES // len(step.layer.support),
    )
    return least


def _measure(step: Step, Z: np.ndarray, balls: np.ndarray, nearest: str) -> np.ndarray:
    distances = step.layer.distances(Z, balls)
    if nearest == "centre":
        return distances
    radii = step.layer.radii(balls)[:, None]
    return distances - radii if nearest == "surface" else distances / np.maximum(radii, SMALLEST_RADIUS)
