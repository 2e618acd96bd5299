"""The fast solver of the dual that the SVMs and SVDD share. `qp` states the same problems for reading.

`plane` and `sphere` pose the problems. `dual` splits large ones into blocks, and `batch` and `balls` gather
small ones. `path` walks along C, `smo` and `newton` take the steps, and `tiles` computes kernel values,
with or without a `scaling`. `linear` solves the linear SVM's primal where the dual is slow or inexact.
"""

from .plane import Plane, Planes, fit_plane
from .sphere import Sphere, fit_sphere
from .tiles import Expansion, kernel_sums

__all__ = ["Expansion", "Plane", "Planes", "Sphere", "fit_plane", "fit_sphere", "kernel_sums"]
