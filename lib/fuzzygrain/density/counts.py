"""Neighbourhood sizes: under one attribute (SANC), and under all attributes at once.

Once an attribute is sorted, a neighbourhood under it is a run of ranks. A neighbourhood under all
attributes is then a box of ranks, and its size is the number of rows in that box.
"""

import numpy as np
from numpy.typing import ArrayLike

from .._threads import map_columns
from ..spatial.runs import SortedTable, runs


def sanc(ordered: np.ndarray, values: np.ndarray, radius: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """For each value, the run `ordered[start:stop]` of values at most `radius` away. Both arrays are sorted.

    Both ends of the run only ever move up, so one pass finds them all. The arrays may hold several
    attributes, one in each row, with a radius for each.
    """
    start, stop = runs(np.atleast_2d(ordered), np.atleast_2d(values), np.atleast_1d(radius))
    return start.reshape(values.shape), stop.reshape(values.shape)


def size_variance(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """The variance of the sizes of the distinct neighbourhoods, given their runs in sorted order."""
    first = np.ones(start.shape, dtype=bool)
    first[..., 1:] = (start[..., 1:] != start[..., :-1]) | (stop[..., 1:] != stop[..., :-1])
    return np.var(stop - start, axis=-1, where=first)


class Neighbourhoods:
    """The rows of a table, indexed so that the neighbours of any row can be counted.

    `X` holds floats and `radii` one radius per column. A categorical column holds codes and has radius
    0. Infinity is a neighbour of infinity alone, so it can stand for a missing value.
    """

    def __init__(self, X: np.ndarray, radii: np.ndarray) -> None:
        self._table = SortedTable(X, radii)
        ordered = self._table.ordered
        self.variances = np.concatenate(
            map_columns(lambda c: size_variance(*sanc(ordered[c], ordered[c], radii[c])), ordered)
        )

    def sizes(self, X: np.ndarray | None = None) -> np.ndarray:
        """|n_c(x)| for each row x of `X` (by default, of the table itself) and each attribute c."""
        box = self._table.boxes(X)
        return (box.stop - box.start).T

    def joint_sizes(self, X: np.ndarray | None = None) -> np.ndarray:
        """For each row, the number of the table's rows that are its neighbours under every attribute."""
        return self._table.count(self._table.boxes(X))
