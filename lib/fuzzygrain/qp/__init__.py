"""Kernels, and the quadratic programs written in cvxpy as they are on paper.

These are the reference: short, slow and easy to check. The estimators solve the same problems with `solver`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .kernels import Kernel, feature_map

# cvxpy takes a second to import, and a fit with the default solver never needs it.
_HOMES = {
    "solve": "solving",
    "check_size": "solving",
    "svm_primal": "svm",
    "svm_dual": "svm",
    "unequal_margin_primal": "svm",
    "unequal_margin_dual": "svm",
    "svdd_primal": "svdd",
    "svdd_dual": "svdd",
}
__all__ = ["Kernel", "feature_map", *_HOMES]

if TYPE_CHECKING:
    from .solving import check_size as check_size
    from .solving import solve as solve
    from .svdd import svdd_dual as svdd_dual
    from .svdd import svdd_primal as svdd_primal
    from .svm import svm_dual as svm_dual
    from .svm import svm_primal as svm_primal
    from .svm import unequal_margin_dual as unequal_margin_dual
    from .svm import unequal_margin_primal as unequal_margin_primal


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
