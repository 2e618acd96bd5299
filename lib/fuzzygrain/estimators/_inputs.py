"""Checks shared by the kernel estimators."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..qp.kernels import Kernel


def positive(name: str, value: Any) -> float:
    """`value` as a float, if it is a finite number above zero."""
    if isinstance(value, bool) or not isinstance(value, float | Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number; got {value!r}.")
    return float(value)


def gamma_value(gamma: Any, X: NDArray[np.float64]) -> float:
    """A number for `gamma`. "scale" and "auto" mean what they do in scikit-learn's `SVC`."""
    if not isinstance(gamma, str):
        return positive("gamma", gamma)
    if gamma not in ("scale", "auto"):
        raise ValueError(f'gamma must be "scale", "auto" or a positive number; got {gamma!r}.')
    if gamma == "auto":
        return 1 / X.shape[1]
    with np.errstate(over="ignore"):
        variance = float(X.var()) if X.min() < X.max() else 0.0
    if not variance < np.inf:
        raise ValueError("The values are too large for this kernel. Scale the columns first.")
    return 1 / (X.shape[1] * variance) if variance > 1e-300 else 1.0


def kernel_of(model: Any, X: NDArray[np.float64], gamma: Any) -> Kernel:
    return Kernel(model.kernel, gamma_value(gamma, X), model.degree, model.coef0)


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
