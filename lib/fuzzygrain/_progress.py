"""One progress bar for every long wait."""

import os
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress_bar(items: Iterable[T], total: int, label: str, wanted: bool = True) -> Iterable[T]:
    """`items`, with a bar that appears after two seconds. A notebook run by the runner gets none."""
    hidden = not wanted or bool(os.environ.get("FUZZYGRAIN_HEADLESS"))
    return tqdm(items, total=total, desc=label, delay=2, leave=False, disable=hidden)
