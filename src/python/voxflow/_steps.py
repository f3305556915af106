"""The steps of a chain that are neither a matrix nor a plain field. The compiled module reads and builds them."""

from __future__ import annotations

import dataclasses

from ._placed import Matrix, Placed


class Warp(Placed):
    """A field beyond whose grid points stay in place, as under a warp of ANTs."""


@dataclasses.dataclass(frozen=True)
class Spline:
    """ITK's B-spline transform."""

    coefficients: Placed
    order: int
    bulk: Matrix
    is_inverted: bool
