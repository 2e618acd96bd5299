"""The fast solver of the dual that the SVMs and SVDD share. `qp` states the same problems for reading.

`plane`, `held_out` and `sphere` pose the problems. `dual` splits large ones into blocks, and `batch` and
`balls` gather small ones. `path` walks a `state` along C, by steps of `smo` and of `newton` on a `factor`.
`tiles` computes kernel values, with or without a `scaling`; `rows` keeps them, and the `sums` add them up.
`linear` solves the linear SVM's primal where the dual is slow or inexact.
"""

from .plane import Plane, Planes, fit_plane
from .sphere import Sphere, fit_sphere
from .sums import Expansion, Linear, kernel_sums

__all__ = ["Expansion", "Linear", "Plane", "Planes", "Sphere", "fit_plane", "fit_sphere", "kernel_sums"]
