"""Checks and choices shared by the kernel estimators."""

from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..qp.kernels import Kernel
from ..solver.scaling import ScaledKernel, Scaling, variance
from ..solver.tiles import plain


def positive(name: str, value: Any) -> float:
    """`value` as a float, if it is a finite number above zero."""
    if isinstance(value, bool) or not isinstance(value, float | Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number; got {value!r}.")
    return float(value)


class Kernels:
    """The kernels that estimators' settings stand for on one table."""

    def __init__(self, X: NDArray[np.float64]) -> None:
        self.X = X

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.of(self.X)

    @cached_property
    def scaled(self) -> NDArray[np.float64]:
        return self.scaling(self.X)

    def of(self, model: Any, gamma: Any) -> Kernel:
        """The kernel of `model` with this `gamma`. "scale" and "auto" are the formulas of `SVC`."""
        scaled = _scales_columns(model, gamma)
        if not isinstance(gamma, str):
            gamma = positive("gamma", gamma)
        elif gamma == "scale":
            gamma = _gamma_by_variance(self.scaled if scaled else self.X)
        elif gamma == "auto":
            gamma = 1 / self.X.shape[1]
        else:
            raise ValueError(f'gamma must be "scale", "auto" or a positive number; got {gamma!r}.')
        if scaled:
            return ScaledKernel(model.kernel, gamma, model.degree, model.coef0, scaling=self.scaling)
        return Kernel(model.kernel, gamma, model.degree, model.coef0)


def _scales_columns(model: Any, gamma: Any) -> bool:
    if model.scale_columns == "auto":
        return isinstance(gamma, str) and gamma == "scale" and model.kernel != "linear"
    if model.scale_columns not in (True, False):
        raise ValueError(f"scale_columns must be True, False or 'auto'; got {model.scale_columns!r}.")
    if model.scale_columns and model.kernel == "linear":
        raise ValueError("scale_columns is for the RBF and polynomial kernels. Scale in a pipeline instead.")
    return bool(model.scale_columns)


def _gamma_by_variance(X: NDArray[np.float64]) -> float:
    found = variance(plain(X).ravel())
    if not found < np.inf:
        raise ValueError("The values are too large for this kernel. Scale the columns first.")
    return 1 / (X.shape[1] * found) if found > 1e-300 else 1.0


def row_weights(sample_weight: ArrayLike | None, n: int) -> NDArray[np.float64]:
    """One finite weight ≥ 0 for each row, and not all zero."""
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if weights.shape not in ((), (n,)):
        raise ValueError(
            f"sample_weight must hold one weight for each of the {n} rows; got shape {weights.shape}."
        )
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row; at least one weight must be non-zero.")
    return np.full(n, weights)
