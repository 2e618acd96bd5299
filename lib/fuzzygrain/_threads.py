"""Sharing blocks of rows between cores, without oversubscribing them."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from ._stopping import Stop

T = TypeVar("T")
COLUMN_VALUES = 50_000  # few enough for the cache, and enough for a thread
_physical_cores = cache(lambda: joblib.cpu_count(only_physical_cores=True))
_pools = cache(ThreadpoolController)  # finding them takes longer than a small fit


def thread_count() -> int:
    """Threads one call may use: one inside another pool's thread, else `OMP_NUM_THREADS` or every core.

    joblib and Dask set that variable in their worker processes.
    """
    if threading.current_thread() is not threading.main_thread():
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(limit)) if limit.isdigit() else _physical_cores()


@lru_cache(maxsize=1)
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Kept, since starting threads takes longer than a small task. A forked process must start its own."""
    return ThreadPoolExecutor(threads)


def map_blocks(work: Callable[[int, int], T], n: int, block: int) -> list[T]:
    """`work(start, stop)` over `range(n)`, in order. The blocks do not depend on the thread count."""
    if 0 < n <= block:
        return [work(0, n)]
    spans = [(start, min(start + block, n)) for start in range(0, n, block)]
    if thread_count() == 1:
        return [work(*span) for span in spans]
    pool = _pool(os.getpid(), thread_count())
    tasks: list[Future[T]] = []
    try:
        with Stop() as stop:
            tasks.extend(pool.submit(stop.run, work, *span) for span in spans)
            return [task.result() for task in tasks]
    finally:
        wait([task for task in tasks if not task.cancel()])


def map_columns(work: Callable[[slice], T], columns: np.ndarray) -> list[T]:
    """`work` on slices of a table given column by column: many short columns at once, or one long one."""
    return map_blocks(
        lambda start, stop: work(slice(start, stop)), len(columns), 1 + COLUMN_VALUES // columns.shape[1]
    )


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS on one thread, throughout the process."""
    return _pools().limit(limits=1, user_api="blas")


def quiet_blas() -> AbstractContextManager[Any]:
    """BLAS's threads would hold the cores long after their call. A worker leaves that to its pool's owner."""
    return one_blas_thread() if thread_count() > 1 else nullcontext()


def map_products(work: Callable[[int, int], T], n: int, block: int) -> list[T]:
    """`map_blocks` for work that calls BLAS."""
    with quiet_blas():
        return map_blocks(work, n, block)
