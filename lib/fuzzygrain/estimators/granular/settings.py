"""The checked parameters of one model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

CHOICES = {
    "refinement": ("pool", "partition", "literal"),
    "nearest": ("vote", "centre", "surface", "relative"),
    "solver": ("auto", "cvxpy"),
}
BANDWIDTHS = ("paper_gamma", "paper_sigma", "scale")


@dataclass(frozen=True)
class Settings:
    """`GranularSVDD` explains each field."""

    C: float
    bandwidth: float | str
    nearest: str
    solver: str
    delta: float | str = "auto"
    purity: float = 1.0
    refinement: str = "pool"
    order: str | Sequence[int | str] = "self_information"
    n_neighbors: int = 1
    max_balls: int = 1
    random_state: Any = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            self._demand(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")
        for name in ("n_neighbors", "max_balls"):
            value = getattr(self, name)
            self._demand(name, isinstance(value, int | Integral) and int(value) > 0, "a whole number above 0")
        self._demand("C", _number(self.C) > 0, "a number above 0")
        self._demand("purity", 0 < _number(self.purity) <= 1, "a number above 0 and at most 1")
        self._demand("delta", _number(self.delta) >= 0 or self.delta == "auto", "auto or a number from 0 up")
        self._demand(
            "bandwidth",
            _number(self.bandwidth) > 0 or self.bandwidth in BANDWIDTHS,
            f"a number above 0 or one of {', '.join(BANDWIDTHS)}",
        )
        known = self.order in ("self_information", "random") if isinstance(self.order, str) else None
        self._demand(
            "order",
            known or (np.ndim(self.order) == 1 and len(self.order) > 0),
            "self_information, random or a list of columns",
        )

    def _demand(self, name: str, met: bool, wanted: str) -> None:
        if not met:
            raise ValueError(f"{name} must be {wanted}; got {getattr(self, name)!r}.")


def _number(value: Any) -> float:
    """The value if it is a finite number, else NaN, which fails every comparison."""
    return float(value) if isinstance(value, float | Real) and value < np.inf else np.nan
