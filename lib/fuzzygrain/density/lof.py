"""The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000)."""

import numpy as np
from numpy.typing import ArrayLike

from ..spatial.neighbours import Locations, NearestLocations
from .neighbours import check_k, locations


def local_outlier_factor(X: ArrayLike | Locations, k: int) -> np.ndarray:
    """How much denser each row's neighbours are than the row itself: about 1 in a cluster, more outside.

    With N(x) the other rows within the k-distance of x,

        reach(x, y) = max(k-distance(y), |x - y|)
        density(x)  = 1 / mean of reach(x, y) over y in N(x)
        LOF(x)      = mean of density(y) over y in N(x) / density(x)

    Rows tied at the k-distance all count, so the order of the rows is irrelevant. The k-distance counts
    distinct locations, so duplicates get finite scores, and k is capped at their number less one.
    X is used as given: scale its columns first if their units differ.
    """
    at, k = locations(X), check_k(k)
    if len(at) == 1:
        return np.ones(len(at.of_row))
    near = NearestLocations(at, k)  # near.sum(v) adds up v over each location's neighbouring locations
    k_distance = np.maximum(near.radius, 1e-150)  # below this a squared distance underflows to 0
    copies = at.counts - 1  # a row's copies are its neighbours too, at distance 0
    size = near.sum(at.counts) + copies
    mean_reach = (near.sum(at.counts, floor=k_distance) + copies * k_distance) / size
    density = 1 / mean_reach
    density_around = (near.sum(at.counts * density) + copies * density) / size
    return (density_around / density)[at.of_row]
