"""The dual that all the models share: minimise ½ βᵀKβ − pᵀβ subject to lo ≤ β ≤ hi and a fixed Σβ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._stopping import heed
from ..qp.kernels import Kernel
from .factor import Factor
from .path import walk
from .rows import KernelRows, Memory, memory_sizes, set_up
from .state import (
    BETA,
    DIAGONAL,
    SPARE,
    G,
    P,
    census,
    choose_block,
    empty_state,
    measure,
    relief,
    rescale,
    state_of,
)
from .sums import kernel_sums
from .tiles import Array, Indices, pack, plain

MEMORY_ROWS = 6_000  # the largest table whose kernel rows are kept: at most 420 MiB with its block and factor
SINGLE_FIT_ROWS = 2_000  # above this, one fit uses most rows once, and recomputing beats storing
SLICE = 1e9  # estimated nanoseconds between returns to Python, where Ctrl-C is heard
BLOCK_ROWS = 1_000  # bound rows in a block of a large table: at least this, at most twice this
FREE_ROWS = 4_000  # and all the free rows, up to this many


@dataclass(frozen=True)
class Solutions:
    """One row for each value of C."""

    beta: Array
    least: Array  # the least gradient among variables that can rise
    greatest: Array  # the greatest among those that can fall; `greatest - least` is the optimality gap
    noise: Array  # the gradient's rounding error
    converged: NDArray[np.bool_]

    def slack(self, tol: float) -> Array:
        """How far from ±1 the decision value of a row on an SVM's margin may have been left."""
        return np.minimum(np.maximum(self.greatest - self.least, 0) + 10 * self.noise, tol)

    @property
    def intercepts(self) -> Array:
        """An SVM's b: the middle of its optimal interval."""
        return -(self.least + self.greatest) / 2


def box(ends: Array) -> tuple[Array, Array]:
    """The bounds of variables that lie between 0 and `ends`."""
    return np.minimum(ends, 0), np.maximum(ends, 0)


def blurred(noise: Array, tol: float) -> NDArray[np.bool_]:
    """Whether this much rounding in one step may have built up to `tol` over many."""
    return 100 * noise > tol


class Scratch:
    """Memory for one `Dual` after another: fresh pages cost more than the kernel values written to them."""

    def __init__(self) -> None:
        self._memory: Memory = (np.empty(0),) * 3
        self._user: tuple[Array, Kernel] | None = None

    def room(self, dual: "Dual") -> tuple[KernelRows, Factor]:
        """The dual's kernel rows, kept while the table and kernel stay the same, and an empty factor."""
        if self._user is None or self._user[0] is not dual.table or self._user[1] is not dual.kernel:
            n = len(dual.X)
            sizes, most = memory_sizes(n, len(dual.table)), memory_sizes(MEMORY_ROWS, MEMORY_ROWS)
            # malloc recycles small arrays. A large one gets room to grow: unwritten pages cost nothing.
            self._memory = tuple(
                kept if len(kept) >= size else np.empty(size if size < 4_000_000 else max(size, limit))
                for kept, size, limit in zip(self._memory, sizes, most, strict=True)
            )
            tiles, form, _, _ = pack(dual.kernel, dual.table, n)
            self._room, self._user = set_up(tiles, form, n, dual.top, self._memory), (dual.table, dual.kernel)
        self._room[1].size[0] = 0
        return self._room


class Dual:
    """The duals on one kernel and the rows X of a table: all of them, or the first `fitted`.

    The gradient spans the whole table, so on a row that is not fitted it is that row's kernel sum.
    """

    def __init__(
        self, table: Array, kernel: Kernel, scratch: Scratch | None = None, fitted: int | None = None
    ) -> None:
        self.table, self.kernel, self.scratch = plain(table), kernel, scratch or Scratch()
        with np.errstate(over="ignore"):
            diagonal = kernel.diagonal(self.table)
        if not diagonal.max() < 1e100 or not max(self.table.max(), -self.table.min()) < 1e150:
            raise ValueError("The values are too large for this kernel. Scale the columns first.")
        self.X, self.diagonal = self.table[:fitted], diagonal[:fitted]
        self.top = max(float(self.diagonal.max()), 1e-300)

    def start(self, p: Array, lo: ArrayLike, hi: Array, beta: Array | None = None) -> Array:
        """The solver's state at a feasible `beta`, by default 0. Its sum will be kept."""
        state = state_of(0 if beta is None else beta, -p, lo, hi, len(self.table))
        state[P, : len(p)], state[DIAGONAL, : len(p)] = p, self.diagonal
        if beta is not None:
            self._refresh(state)
        return state

    def solve(
        self, state: Array, tol: float, ratios: Sequence[float] | Array = (), watched: Array | None = None
    ) -> Solutions:
        """Solve from `state`, then again after each rise of the bounds by one of `ratios`.

        The solutions hold β, or else the part of `state` that is `watched`.
        """
        n, ratios = len(self.X), plain(ratios)
        watched = state[BETA, :n] if watched is None else watched
        found, reports = np.empty((len(ratios) + 1, len(watched))), np.empty((len(ratios) + 1, 3))
        in_memory = n <= (MEMORY_ROWS if len(ratios) else SINGLE_FIT_ROWS)
        method = self._walk if in_memory else self._walk_in_blocks
        method(state, ratios, tol, watched, found, reports)
        if blurred(reports[-1, 2], tol):  # judge by a fresh gradient
            self._refresh(state)
            method(state, ratios[:0], tol, watched, found[-1:], reports[-1:])
        least, greatest, noise = reports.T
        # Rounding may stand in for `tol`, but only while it is small beside the margin.
        allowed = max(tol, 1e-3 * np.abs(state[P]).max(), 1e-300)
        converged = (greatest - least <= np.maximum(tol, noise)) & (noise <= allowed)
        return Solutions(found, least, greatest, noise, converged)

    def _refresh(self, state: Array) -> None:
        used, n = np.flatnonzero(state[BETA]), len(self.table)
        state[G, :n] = kernel_sums(self.kernel, self.table, self.X[used], state[BETA, used]) - state[P, :n]

    def _walk(
        self, state: Array, ratios: Array, tol: float, watched: Array, found: Array, reports: Array
    ) -> None:
        n, room, done, idle = len(self.X), self.scratch.room(self), 0, 0
        while done < len(found):
            heed()
            finished = walk(
                *room, state, ratios[done:], float(tol), SLICE, watched, found[done:], reports[done:]
            )
            done, idle = done + finished, 0 if finished else idle + 1
            if idle > 2 + n * n // 300_000:  # give up on this C; its gap tells the caller
                found[done], reports[done] = watched, measure(state, n, self.top)
                if done < len(ratios):
                    rescale(state, ratios[done])
                done, idle = done + 1, 0

    def _walk_in_blocks(
        self, state: Array, ratios: Array, tol: float, watched: Array, found: Array, reports: Array
    ) -> None:
        """Solve one block of rows at a time in memory, and update the gradient on every core."""
        n = len(self.X)
        beta, g, lo, hi = state[:P, :n]
        chosen, extra = np.empty(n, np.int64), min(max(n // 10, BLOCK_ROWS), 2 * BLOCK_ROWS)
        for k in range(len(found)):
            if k:
                rescale(state, ratios[k - 1])
            for _ in range(100 + n):
                least, greatest, noise = measure(state, n, self.top)
                gap, finer = greatest - least, max(tol * relief(state, n), 100 * noise)
                goal = max(min(tol, finer), noise)
                if gap <= goal:
                    break
                few_free = census(state, n)[0] <= FREE_ROWS
                block = chosen[: choose_block(state, n, extra if few_free else FREE_ROWS, few_free, chosen)]
                if n <= MEMORY_ROWS and 2 * len(block) > n:
                    self._walk(state, ratios[k:], tol, watched, found[k:], reports[k:])
                    return
                # While many bound rows still want to move, an exact answer for this block would be wasted.
                restless = np.where(g < (least + greatest) / 2, beta <= lo, beta >= hi) & (lo < hi)
                aim = gap / 5 if np.count_nonzero(restless) > extra // 8 else 0
                if not self._improve(state, block, max(goal / 2, aim)):
                    break
            found[k], reports[k] = watched, measure(state, n, self.top)

    def _improve(self, state: Array, block: Indices, tol: float) -> bool:
        """Solve for the rows of `block` with the others held still. Returns whether that worked."""
        q, n = len(block), len(self.table)
        part, beta, report = empty_state(q), np.empty((1, q)), np.empty((1, 3))
        part[:SPARE, :q] = state[:SPARE, block]
        Dual(self.X[block], self.kernel, self.scratch)._walk(
            part, np.empty(0), tol, part[BETA, :q], beta, report
        )
        change = beta[0] - state[BETA, block]
        moved = np.flatnonzero(change)
        state[BETA, block] = beta[0]
        state[G, :n] += kernel_sums(self.kernel, self.table, self.X[block[moved]], change[moved])
        least, greatest, noise = report[0]
        return len(moved) > 0 and greatest - least <= max(tol, noise)
