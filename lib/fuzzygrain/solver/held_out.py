"""SVMs that are fitted to some rows of a table and asked about others.

A row is left out of a fit by giving it a bound of 0. So all the folds of a search use the same kernel
rows, and those already hold every value that a prediction needs.
"""

from functools import cached_property

import numpy as np

from ..qp.kernels import Kernel
from ..spatial.vectors import LANES
from .dual import Dual, Scratch, box
from .plane import check_bounds, snap, warn_unless_converged
from .state import G, P
from .tiles import Array


class HeldOut:
    """A table whose first `fitted` rows may be fitted. If there are others, only they are asked about."""

    def __init__(self, table: Array, fitted: int) -> None:
        self.table, self.fitted, self._scratch = table, fitted, Scratch()
        self._dual: Dual | None = None
        # The rows after those start a vector of their own. Then all are updated alike, and equal ones tie.
        self._gap = -fitted % LANES if fitted < len(table) else 0

    @cached_property
    def _spaced(self) -> Array:
        return np.insert(self.table, np.full(self._gap, self.fitted), self.table[0], axis=0)

    def decisions(self, kernel: Kernel, ends: Array, Cs: Array, tol: float, asked: slice) -> Array:
        """[C, row asked], for the rising `Cs`. `ends` is each row's sign times its membership."""
        if self._dual is None or self._dual.kernel != kernel:
            self._dual = Dual(self._spaced, kernel, self._scratch, self.fitted)
        y, asked = np.sign(ends), slice(asked.start + self._gap, asked.stop + self._gap)
        check_bounds(ends * y, Cs)
        state = self._dual.start(y, *box(Cs[0] * ends))
        found = self._dual.solve(state, tol, Cs[1:] / Cs[:-1], watched=state[G, asked])
        warn_unless_converged(found)
        return snap(found.beta + (state[P, asked] + found.intercepts[:, None]), found.slack(tol)[:, None])
