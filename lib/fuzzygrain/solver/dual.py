"""The dual that all the models share: minimise ½ βᵀKβ − pᵀβ subject to lo ≤ β ≤ hi and a fixed Σβ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..qp.kernels import Kernel
from .newton import Factor
from .path import Rows, measure, rescale, walk
from .smo import choose_block
from .tiles import Array, kernel_sums, pack, plain

MEMORY_ROWS = 6_000  # the largest table whose kernel rows are kept: two such squares take 550 MiB
SINGLE_FIT_ROWS = 2_000  # above this, one fit uses most rows once, and recomputing beats storing
FACTOR_ROWS = 3_000
SLICE = 1e9  # estimated nanoseconds between returns to Python, where Ctrl-C is heard
BLOCK_ROWS = 1000
INNER = 0.1
FREE_ROWS = 4500
GROW = 0.25


@dataclass(frozen=True)
class Solutions:
    """One row for each value of C."""

    beta: Array
    least: Array  # the least gradient among variables that can rise
    greatest: Array  # the greatest among those that can fall; `greatest - least` is the optimality gap
    converged: NDArray[np.bool_]
    gradient: Array  # at the last C


class Dual:
    """The duals on one table and kernel. Kernel rows computed for one are kept for the next."""

    def __init__(self, X: Array, kernel: Kernel) -> None:
        self.X, self.kernel = plain(X), kernel
        with np.errstate(over="ignore"):
            self.diagonal = kernel.diagonal(self.X)
        self.top = max(float(self.diagonal.max()), 1e-300)
        if not self.top < 1e100 or not np.abs(self.X).max() < 1e150:
            raise ValueError("The values are too large for this kernel. Scale the columns first.")
        self._rows: Rows | None = None

    def start(self, beta: Array, p: Array, lo: Array, hi: Array) -> Array:
        """The solver's state at a feasible `beta`, whose sum will be kept."""
        state = np.array([beta, -p, lo, hi, self.diagonal])
        self._refresh(state, p)
        return state

    def solve(self, state: Array, p: Array, tol: float, ratios: Sequence[float] | Array = ()) -> Solutions:
        """Solve from `state`, then again after each rise of the bounds by one of `ratios`."""
        n, p, ratios = len(self.X), plain(p), plain(ratios)
        betas, reports = np.empty((len(ratios) + 1, n)), np.empty((len(ratios) + 1, 3))
        in_memory = n <= (MEMORY_ROWS if len(ratios) else SINGLE_FIT_ROWS)
        method = self._walk if in_memory else self._walk_in_blocks
        method(state, p, ratios, tol, betas, reports)
        if 100 * reports[-1, 2] > tol:  # rounding may have built up: judge by a fresh gradient
            self._refresh(state, p)
            method(state, p, ratios[:0], tol, betas[-1:], reports[-1:])
        least, greatest, noise = reports.T
        # Rounding may stand in for `tol`, but only while it is small beside the margin.
        allowed = max(tol, 1e-3 * np.abs(p).max(), 1e-300)
        converged = (greatest - least <= np.maximum(tol, noise)) & (noise <= allowed)
        return Solutions(betas, least, greatest, converged, state[1])

    def _refresh(self, state: Array, p: Array) -> None:
        used = np.flatnonzero(state[0])
        state[1] = kernel_sums(self.kernel, self.X, self.X[used], state[0, used]) - p

    def _walk(self, state: Array, p: Array, ratios: Array, tol: float, betas: Array, reports: Array) -> None:
        n = len(self.X)
        if self._rows is None:
            columns, slot = pack(self.kernel, self.X), np.full(n + 1, -1, np.int64)
            slot[-1] = 0
            # Only the pages that get written take up memory.
            self._rows = Rows(self.X, columns, np.empty((n, columns.offsets.size)), slot, np.empty(n * n))
        room = min(n, FACTOR_ROWS) + 1
        R, indices = np.empty((room, room | 1)), np.empty(room, np.int64)
        factor = Factor(R, np.zeros(room), np.zeros(room), indices, np.zeros(1, np.int64), self.top)
        done = idle = 0
        while done < len(betas):
            finished = walk(
                self._rows, factor, state, p, ratios[done:], float(tol), SLICE, betas[done:], reports[done:]
            )
            done, idle = done + finished, 0 if finished else idle + 1
            if idle > 2 + n * n // 300_000:  # give up on this C; its gap tells the caller
                betas[done], reports[done] = state[0], measure(state, self.top)
                if done < len(ratios):
                    rescale(state, p, ratios[done])
                done, idle = done + 1, 0

    def _walk_in_blocks(
        self, state: Array, p: Array, ratios: Array, tol: float, betas: Array, reports: Array
    ) -> None:
        """Solve one block of rows at a time in memory, and update the gradient on every core."""
        n = len(self.X)
        chosen = np.empty(n, np.int64)
        for k in range(len(betas)):
            if k:
                rescale(state, p, ratios[k - 1])
            for _ in range(100 + n // 10):
                least, greatest, noise = measure(state, self.top)
                gap, goal = greatest - least, max(tol, noise)
                if gap <= goal:
                    break
                free = np.count_nonzero((state[2] < state[0]) & (state[0] < state[3]))
                block = chosen[
                    : choose_block(
                        *state[:4], BLOCK_ROWS + int(GROW * min(free, FREE_ROWS)), FREE_ROWS, chosen
                    )
                ]
                part, report = np.ascontiguousarray(state[:, block]), np.empty((1, 3))
                beta, aim = np.empty((1, len(block))), max(goal / 2, gap * INNER)
                Dual(self.X[block], self.kernel)._walk(part, p[block], ratios[:0], aim, beta, report)
                change = beta[0] - state[0, block]
                moved = np.flatnonzero(change)
                state[0, block] = beta[0]
                state[1] += kernel_sums(self.kernel, self.X, self.X[block[moved]], change[moved])
                if TRACE is not None:
                    TRACE.append((len(block), len(moved), free, gap))
                if not len(moved) or report[0, 1] - report[0, 0] > max(aim, report[0, 2]):
                    break
            betas[k], reports[k] = state[0], measure(state, self.top)


TRACE = None
