"""The paper's order of attributes, for many radii at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...density.rough import information, squared_reach
from ...spatial.classes import ClassDistances, accuracies


class GreedyOrders:
    """For each of `deltas`, the order that always adds the attribute with the least self-information.

    Ties go to the first column. Orders are computed only as far as they are read, and radii that agree
    on the first attributes share the search for the next one.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, deltas: Sequence[float]) -> None:
        self._table = ClassDistances(X, y)
        self._deltas = np.unique(deltas)
        self._reaches = np.array([squared_reach(delta) for delta in self._deltas])
        # For each start of an order: the radii that lead to it, and which classes each row still meets.
        self._arrivals = {tuple[int, ...](): (np.arange(len(self._deltas)), self._table.everything)}
        self._next: dict[tuple[tuple[int, ...], float], int] = {}

    def order(self, delta: float) -> Iterator[int]:
        """Column numbers, best first."""
        chosen: tuple[int, ...] = ()
        for _ in range(self._table.width):
            if (chosen, delta) not in self._next:
                self._search(chosen)
            chosen += (self._next[chosen, delta],)
            yield chosen[-1]

    def _search(self, chosen: tuple[int, ...]) -> None:
        radii, met = self._arrivals.pop(chosen)
        reaches = self._reaches[radii]
        nearest = self._table.nearest(chosen, reaches[0], reaches[-1], met)
        terms = information(accuracies(nearest, self._table.starts, reaches))
        scores = terms[..., : self._table.width].sum(axis=1)
        scores[:, list(chosen)] = np.inf
        best = scores.round(10).argmin(axis=1)
        for attribute in set(best.tolist()):
            led = radii[best == attribute]
            self._arrivals[*chosen, attribute] = led, nearest[:, :, attribute] <= self._reaches[led[-1]]
            self._next.update({(chosen, delta): attribute for delta in self._deltas[led].tolist()})
