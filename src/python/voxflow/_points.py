"""warp_points, and the coordinates that points are given in."""

from __future__ import annotations

import dataclasses
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _chains, _core
from ._calls import Call
from ._core import DataError, UsageError
from ._kinds import from_file
from ._placed import FilePath, Grid, Matrix, Points, is_path, real_array
from ._spaces import ArraySpace, Space, Spacing

Coordinates = Literal["lps", "ras", "voxel", "voxel1"]


@dataclasses.dataclass
class Side:
    """The fixed or the moving image, as far as points need it."""

    role: str
    space: Space
    grid: Grid | None

    def stored_grid(self, coordinates: str | None) -> Grid | None:
        """The voxels that indices would count."""
        if self.grid is None or not self.grid.file or coordinates in ("lps", "ras"):
            return self.grid
        return from_file(Call().run(_core.read_grid, self.grid.file, True), self.grid.file)

    def to_lps(self, coordinates: str | None) -> Matrix:
        space = self.space
        allowed = ["lps", "ras", "voxel", "voxel1"] if space.has_geometry else ["voxel", "voxel1"]
        if coordinates is None and (space.coordinates or not space.has_geometry):
            return space.world()
        if coordinates is None:
            raise UsageError("points do not state their coordinates; add coordinates='lps', ras, voxel or voxel1")
        if coordinates not in allowed:
            raise UsageError(f"coordinates is '{coordinates}', but must here be one of {', '.join(allowed)}")
        if coordinates in ("lps", "ras"):
            return np.diag([-1.0, -1, 1, 1]) if coordinates == "ras" else np.eye(4)
        grid = space.grid_of([1] * space.ndim) if isinstance(space, ArraySpace) else self.stored_grid(coordinates)
        if grid is None:
            raise UsageError(f"voxel indices need the image that they refer to; name it with {self.role}")
        shift = np.eye(4)
        shift[: space.ndim, 3] = -1 if coordinates == "voxel1" else 0
        return grid.index_to_world() @ shift

    def points(self, points: Any, name: str, coordinates: str | None) -> Points:
        if is_path(points):
            self.space.of(points, name)
            return Points(os.fspath(points), None, coordinates, self.stored_grid(coordinates))
        values, ndim = real_array(points, name), self.space.ndim
        if values.ndim not in (1, 2) or values.shape[-1] != ndim:
            raise DataError(f"{name}: its shape is {values.shape}, but that of points in {ndim}D is (N, {ndim})")
        if np.isinf(values).any():
            raise DataError(f"{name}: it has infinite coordinates")
        whole = np.zeros((values.size // ndim, 3))
        whole[:, self.space.axes()] = values
        matrix = self.to_lps(coordinates)
        return Points(name, whole @ matrix[:3, :3].T + matrix[:3, 3])

    def from_lps(self, values: NDArray[np.float64], coordinates: str | None) -> NDArray[np.float64]:
        matrix = np.linalg.inv(self.to_lps(coordinates))
        return np.array((values @ matrix[:3, :3].T + matrix[:3, 3])[:, self.space.axes()])


def sides_of(chain: _chains.Chain, fixed: Any, moving: Any) -> tuple[Side, Side]:
    """An image that is given takes the place of what the chain knows."""
    return (
        Side("fixed", chain.here, chain.fixed if fixed is None else chain.here.grid(fixed, "fixed")),
        Side("moving", chain.there, chain.moving if moving is None else chain.there.grid(moving, "moving")),
    )


def warp_points(
    points: Any,
    field: Any,
    *,
    from_: Literal["fixed", "moving"],
    coordinates: Coordinates | None = None,
    output_coordinates: Coordinates | None = None,
    output: FilePath | None = None,
    fixed: Any = None,
    moving: Any = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
) -> NDArray[np.float64]:
    """Moves points from one image to the other, either way, as `voxflow points` does. No inverse is needed.

    Args:
        points: An array with a row for each point, or the path of a list. A row with NaN is a point never placed.
        field: As for `warp`.
        from_: The image in which the points lie.
        coordinates: By default those of the field's kind: LPS for SimpleITK and ANTsPy, RAS for nibabel, and for arrays
            their axes in the unit of `spacing`. Among files they must be stated, here or by the list itself.
        output_coordinates: Likewise for the result; by default the same.
        output: Where to write the moved list, with its further columns, if `points` is a path.
        fixed, moving: The images that voxel indices refer to. A `Registration` knows them.
        spacing, moving_spacing: For a plain array as the field, the voxel sizes of the two images.
    """
    if from_ not in ("fixed", "moving"):
        raise UsageError(f"from_ is '{from_}', but must be fixed or moving")
    if output is not None and not is_path(points):
        raise UsageError("output is for points from a file; an array is returned")
    chain = _chains.chain_of(field, spacing, moving_spacing, [fixed, moving, points])
    start, end = sides_of(chain, fixed, moving)[:: 1 if from_ == "fixed" else -1]
    given = start.points(points, "points", coordinates)
    wanted: str | None = output_coordinates or coordinates
    written = None if output is None else Points(os.fspath(output), None, output_coordinates, end.stored_grid(wanted))
    moved, stated = Call().run(_core.move_points, chain, given, from_ == "fixed", written)
    if is_path(points):
        return end.from_lps(moved, output_coordinates or stated)
    return end.from_lps(moved, wanted).reshape(np.shape(points))
