"""The dual that all the models share: minimise ½ βᵀKβ − pᵀβ subject to lo ≤ β ≤ hi and a fixed Σβ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._stopping import heed
from ..qp.kernels import Kernel
from .newton import Factor
from .path import KernelRows, State, measure, relief, rescale, walk
from .smo import choose_block
from .tiles import Array, kernel_sums, pack, plain

MEMORY_ROWS = 6_000  # the largest table whose kernel rows are kept: at most 420 MiB with its block and factor
SINGLE_FIT_ROWS = 2_000  # above this, one fit uses most rows once, and recomputing beats storing
FACTOR_ROWS = 3_000
SLICE = 1e9  # estimated nanoseconds between returns to Python, where Ctrl-C is heard
BLOCK_ROWS = 1_000  # bound rows in a block of a large table: at least this, at most twice this
FREE_ROWS = 4_000  # and all the free rows, up to this many


@dataclass(frozen=True)
class Solutions:
    """One row for each value of C."""

    beta: Array
    least: Array  # the least gradient among variables that can rise
    greatest: Array  # the greatest among those that can fall; `greatest - least` is the optimality gap
    converged: NDArray[np.bool_]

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
        self._buffers: dict[str, Array] = {}
        self._rows: KernelRows | None = None
        self._kernel: Kernel | None = None

    def take(self, name: str, *shape: int) -> Array:
        size = math.prod(shape)
        if name not in self._buffers or len(self._buffers[name]) < size:
            # malloc recycles small arrays. A large one gets room to grow: unwritten pages cost nothing.
            self._buffers[name] = np.empty(size if size < 4_000_000 else max(size, MEMORY_ROWS**2))
        return self._buffers[name][:size].reshape(shape)

    def kernel_rows(self, X: Array, kernel: Kernel) -> KernelRows:
        """Room for the kernel rows of X. Those of the last call are kept, if it had this X and kernel."""
        if self._rows is None or self._rows.X is not X or self._kernel is not kernel:
            n, columns = len(X), pack(kernel, X)
            K, block = self.take("rows", n, columns.offsets.size), self.take("block", n * n)
            self._rows = KernelRows(X, columns, K, np.full(n, -1, np.int64), np.zeros(1, np.int64), block)
            self._kernel = kernel
        return self._rows


class Dual:
    """The duals on one table and kernel."""

    def __init__(self, X: Array, kernel: Kernel, scratch: Scratch | None = None) -> None:
        self.X, self.kernel, self.scratch = plain(X), kernel, scratch or Scratch()
        with np.errstate(over="ignore"):
            self.diagonal = kernel.diagonal(self.X)
        self.top = max(float(self.diagonal.max()), 1e-300)
        if not self.top < 1e100 or not max(self.X.max(), -self.X.min()) < 1e150:
            raise ValueError("The values are too large for this kernel. Scale the columns first.")

    def start(self, beta: Array, p: Array, lo: Array, hi: Array) -> State:
        """The solver's state at a feasible `beta`, whose sum will be kept."""
        state = State(beta.copy(), -p, lo.copy(), hi.copy(), self.diagonal)
        if beta.any():
            self._refresh(state, p)
        return state

    def solve(self, state: State, p: Array, tol: float, ratios: Sequence[float] | Array = ()) -> Solutions:
        """Solve from `state`, then again after each rise of the bounds by one of `ratios`."""
        n, p, ratios = len(self.X), plain(p), plain(ratios)
        betas, reports = np.empty((len(ratios) + 1, n)), np.empty((len(ratios) + 1, 3))
        in_memory = n <= (MEMORY_ROWS if len(ratios) else SINGLE_FIT_ROWS)
        method = self._walk if in_memory else self._walk_in_blocks
        method(state, p, ratios, tol, betas, reports)
        if blurred(reports[-1, 2], tol):  # judge by a fresh gradient
            self._refresh(state, p)
            method(state, p, ratios[:0], tol, betas[-1:], reports[-1:])
        least, greatest, noise = reports.T
        # Rounding may stand in for `tol`, but only while it is small beside the margin.
        allowed = max(tol, 1e-3 * np.abs(p).max(), 1e-300)
        converged = (greatest - least <= np.maximum(tol, noise)) & (noise <= allowed)
        return Solutions(betas, least, greatest, converged)

    def _refresh(self, state: State, p: Array) -> None:
        used = np.flatnonzero(state.beta)
        state.g[:] = kernel_sums(self.kernel, self.X, self.X[used], state.beta[used]) - p

    def _walk(self, state: State, p: Array, ratios: Array, tol: float, betas: Array, reports: Array) -> None:
        n, rows = len(self.X), self.scratch.kernel_rows(self.X, self.kernel)
        room = min(n, FACTOR_ROWS) + 1
        R, indices = self.scratch.take("factor", room, room | 1), np.empty(room, np.int64)
        factor = Factor(R, np.zeros(room), np.zeros(room), indices, np.zeros(1, np.int64), self.top)
        done = idle = 0
        while done < len(betas):
            heed()
            finished = walk(
                rows, factor, state, p, ratios[done:], float(tol), SLICE, betas[done:], reports[done:]
            )
            done, idle = done + finished, 0 if finished else idle + 1
            if idle > 2 + n * n // 300_000:  # give up on this C; its gap tells the caller
                betas[done], reports[done] = state.beta, measure(state, self.top)
                if done < len(ratios):
                    rescale(state, p, ratios[done])
                done, idle = done + 1, 0

    def _walk_in_blocks(
        self, state: State, p: Array, ratios: Array, tol: float, betas: Array, reports: Array
    ) -> None:
        """Solve one block of rows at a time in memory, and update the gradient on every core."""
        n, beta, g, lo, hi = len(self.X), state.beta, state.g, state.lo, state.hi
        chosen, extra = np.empty(n, np.int64), min(max(n // 10, BLOCK_ROWS), 2 * BLOCK_ROWS)
        for k in range(len(betas)):
            if k:
                rescale(state, p, ratios[k - 1])
            for _ in range(100 + n):
                least, greatest, noise = measure(state, self.top)
                gap, finer = greatest - least, max(tol * relief(g, p), 100 * noise)
                goal = max(min(tol, finer), noise)
                if gap <= goal:
                    break
                block = chosen[: choose_block(beta, g, lo, hi, extra, FREE_ROWS, chosen)]
                if n <= MEMORY_ROWS and 2 * len(block) > n:
                    self._walk(state, p, ratios[k:], tol, betas[k:], reports[k:])
                    return
                # While many bound rows still want to move, an exact answer for this block would be wasted.
                restless = np.where(g < (least + greatest) / 2, beta <= lo, beta >= hi) & (lo < hi)
                aim = gap / 5 if np.count_nonzero(restless) > extra // 8 else 0
                if not self._improve(state, p, block, max(goal / 2, aim)):
                    break
            betas[k], reports[k] = state.beta, measure(state, self.top)

    def _improve(self, state: State, p: Array, block: NDArray[np.int64], tol: float) -> bool:
        """Solve for the rows of `block` with the others held still. Returns whether that worked."""
        part = State._make(values[block] for values in state)
        beta, report = np.empty((1, len(block))), np.empty((1, 3))
        Dual(self.X[block], self.kernel, self.scratch)._walk(part, p[block], np.empty(0), tol, beta, report)
        change = beta[0] - state.beta[block]
        moved = np.flatnonzero(change)
        state.beta[block] = beta[0]
        state.g[:] += kernel_sums(self.kernel, self.X, self.X[block[moved]], change[moved])
        least, greatest, noise = report[0]
        return len(moved) > 0 and greatest - least <= max(tol, noise)
