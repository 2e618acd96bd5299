"""The one way this package compiles a loop."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, which lets loops use vector instructions. Infinities keep their meaning.
REORDER = {"reassoc", "contract", "nsz", "arcp", "nnan"}


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` without the GIL, cached on disk wherever a folder is writable."""
    if function is None:
        return lambda function: compiled(function, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # a read-only install with no cache folder: compile in each process
        return numba.njit(function, **options)
