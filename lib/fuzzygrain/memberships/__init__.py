"""Fuzzy memberships: how much each training row counts. One small class per family.

Throughout, r is the minority's count over the majority's. Where a formula degenerates (a class of one or two
rows, or of duplicates), the rows of that class get equal, positive memberships.
"""

from .base import Membership, Uniform
from .centre import ClassCentre, ClassImbalance
from .entropy import Entropy, EntropyCentre
from .lof import LocalOutlier
from .mutual_distance import MutualDistance
from .registry import NAMES, Balanced, resolve
from .relative_density import Intuitionistic, WithinDensity
from .sphere import SphereDistance

__all__ = [
    "NAMES",
    "Balanced",
    "ClassCentre",
    "ClassImbalance",
    "Entropy",
    "EntropyCentre",
    "Intuitionistic",
    "LocalOutlier",
    "Membership",
    "MutualDistance",
    "SphereDistance",
    "Uniform",
    "WithinDensity",
    "resolve",
]
