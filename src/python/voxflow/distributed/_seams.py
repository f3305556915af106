"""Joins a block's field to those of its neighbours.

Blocks take turns. Along each axis, one at an odd position comes after the two beside it. Its halo overlaps them, so
on their outermost layer it has both their field and its own. It takes theirs there, and fades the difference out
towards its middle. So each voxel is written once, and the result does not depend on which worker is faster.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ._arrays import Level
from ._geometry import Floats, Tiling

_FADE = 16
"""In voxels. It is within the halo, so a block that is skipped as empty passes nothing on to any structure."""


def turns(tiling: Tiling) -> NDArray[np.intp]:
    """The numbers of all blocks, each after those that it needs."""
    z, y, x = np.ix_(*((np.arange(count) % 2).astype(np.uint8) for count in tiling.counts))
    return np.argsort((z + y + x).ravel(), kind="stable")


def earlier_neighbours(tiling: Tiling, number: int) -> list[int]:
    position = tiling.position(number)
    return [
        tiling.number([*position[:axis], position[axis] + step, *position[axis + 1 :]])
        for axis in range(3)
        for step in (-1, 1)
        if position[axis] % 2 and position[axis] + step < tiling.counts[axis]
    ]


class Seams:
    """`box` is the block and the layers of earlier blocks around it. Each cell of eight voxels lies in one such box."""

    def __init__(self, field: Level, tiling: Tiling, number: int) -> None:
        core = tiling.box(number)
        self.box = core.grown(np.remainder(tiling.position(number), 2)).cut_to(field.lattice.box)
        self._widths = np.clip(field.lattice.in_voxels(_FADE), 4, _FADE)
        self._faces = [
            (axis, direction, field.read(self.box.along(axis, layer, layer + 1), slice(None)))
            for axis in range(3)
            for direction, layer in ((1, self.box.start[axis]), (-1, self.box.stop[axis] - 1))
            if not core.start[axis] <= layer < core.stop[axis]
        ]

    def join(self, vectors: Floats) -> float:
        """Changes a field on `box`. Gives the greatest mean distance that it had from a face."""
        worst = 0.0
        for axis, direction, face in self._faces:
            layers = np.moveaxis(vectors, axis + 1, 0)[::direction]
            difference = np.moveaxis(face, axis + 1, 0)[0] - layers[0]
            worst = max(worst, float(np.linalg.norm(difference, axis=0).mean()))
            width = self._widths[axis]
            shares = (0.5 + 0.5 * np.cos(np.pi * np.arange(width) / width)).astype(np.float32)
            layers[:width] += shares[: len(layers), None, None, None] * difference
        # A later axis changes an earlier one's face by rounding.
        for axis, direction, face in self._faces:
            np.moveaxis(vectors, axis + 1, 0)[::direction][0] = np.moveaxis(face, axis + 1, 0)[0]
        return worst
