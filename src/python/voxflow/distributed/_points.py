"""warp_points, through a stored field of which only the parts around the points are read."""

from __future__ import annotations

import dataclasses
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from .. import _chains, _core
from .. import warp_points as warp_in_memory
from .._calls import Call, VoxflowWarning
from .._core import DataError, UsageError
from .._placed import FilePath, Points, is_path, real_array
from ._arrays import Level
from ._clusters import Cluster, running
from ._fields import StoredField, open_field
from ._geometry import Lattice, Vector
from ._runner import Clock, Progress

Side = Literal["fixed", "moving"]

_FINEST_IN_TABLES = 5e-5
"""Of a voxel that long, six decimals still hold a hundredth."""
_GROUP_SIDE = 128
_SEARCH_MARGIN = 6
"""In voxels of each level, around what the coarser one found."""


@dataclasses.dataclass(frozen=True)
class PointWarp:
    """The task that moves points which lie close together."""

    levels: Sequence[Level]
    from_: Side

    def __call__(self, places: Vector, _: Clock) -> Vector:
        finest = self.levels[0]
        if self.from_ == "fixed":
            return self._through(finest, places, 0, places, "fixed")
        found = self.levels[-1].lattice.corners()
        for level in reversed(self.levels):
            found = self._through(level, found, _SEARCH_MARGIN, places, "moving")
        # A point far outside has its source outside too, which the part that was read may not have shown.
        for _attempt in range(10):
            if np.abs(self._through(finest, found, 0, found, "fixed") - places).max() < 1e-3 * finest.lattice.finest:
                return found
            found = self._through(finest, found, _SEARCH_MARGIN, places, "moving")
        raise DataError(f"{finest.path}: no fixed point was found that it takes to a point near z, y, x = {places[0]}")

    @staticmethod
    def _through(level: Level, around: Vector, margin: int, places: Vector, from_: Side) -> Vector:
        box = level.lattice.nearest(around, margin)
        field = level.lattice.part(box).field(level.read(box, slice(None)))
        return warp_in_memory(places[:, ::-1], field, from_=from_, coordinates="lps")[:, ::-1]


def _moved(field: StoredField, places: Vector, from_: Side, cluster: Cluster, progress: Progress | bool) -> Vector:
    lattice = field.volume.lattice
    rows = np.flatnonzero(~np.isnan(places).any(1))
    moved = np.full_like(places, np.nan)
    if len(rows) == 0:
        return moved
    cells = np.unique(np.floor(lattice.indices(places[rows]) / _GROUP_SIDE), axis=0, return_inverse=True)[1].ravel()
    groups = np.split(rows[np.argsort(cells, kind="stable")], np.cumsum(np.bincount(cells))[:-1])
    with running(cluster, progress) as runner:
        task = PointWarp(field.volume.levels, from_)
        for number, found in runner.each("points", task, (places[group] for group in groups), len(groups)):
            moved[groups[number]] = found
    indices = field.fixed.indices((places if from_ == "fixed" else moved)[rows])
    if outside := np.count_nonzero(((indices < -0.5) | (indices > np.subtract(field.fixed.shape, 0.5))).any(1)):
        text = "lie beyond the field's grid and move as its border does; check their coordinates and their volume"
        warnings.warn(f"{outside} of {len(places)} points {text}", VoxflowWarning, 3)
    return moved


def _pass_list(source: Points, output: Points | None) -> Vector:
    """Reads a list as the program does, and perhaps writes it with the positions that `output` holds."""
    # There and back along z, so that a list with two coordinates is refused.
    there, back = np.eye(4), np.eye(4)
    there[2, 3], back[2, 3] = 1, -1
    chain = _chains.chain_of([there, back], None, None, [source.name])
    return Call().run(_core.move_points, chain, source, True, output)[0][:, ::-1]


def warp_points(
    points: Any,
    field: FilePath,
    *,
    from_: Side,
    coordinates: Literal["physical", "voxel"],
    output: FilePath | None = None,
    cluster: Cluster = None,
    progress: Progress | bool = True,
) -> Vector:
    """Moves points from one volume to the other, either way, and gives a row of z, y and x for each.

    Args:
        points: An array of such rows, or the path of a table as `voxflow points` reads it. A row with NaN stays so.
        field: The output of `register`, or the field within it.
        from_: The volume in which the points lie.
        coordinates: `physical` is in the field's unit. `voxel` counts each volume's finest voxels from 0.
        output: Where to write the moved table, with its further columns, if `points` is a path.
        cluster, progress: As for `register`.
    """
    if from_ not in ("fixed", "moving"):
        raise UsageError(f"from_ is '{from_}', but must be fixed or moving")
    if coordinates not in ("physical", "voxel"):
        raise UsageError(f"coordinates is '{coordinates}', but must be physical or voxel")
    if output is not None and not is_path(points):
        raise UsageError("output is for points from a file; an array is returned")
    for path in (path for path in (points, output) if path is not None and is_path(path)):
        if Path(path).suffix.lower() in (".fcsv", ".json"):
            raise UsageError(f"{path}: 3D Slicer's lists are in a patient's axes, which OME-Zarr lacks; use a table")
    stored = open_field(field)
    start, end = (stored.fixed, stored.moving)[:: 1 if from_ == "fixed" else -1]
    if coordinates == "physical":
        if output is not None and end.finest < _FINEST_IN_TABLES:
            raise UsageError(
                f"{os.fspath(output)}: its six decimals are too few for voxels of {end.finest:g}; use voxel coordinates"
            )
        start = end = Lattice((1, 1, 1))
    stated = "voxel" if coordinates == "voxel" else "lps"
    if is_path(points):
        source = Points(os.fspath(points), None, stated, start.grid())
        places = _pass_list(source, None)
    else:
        values = real_array(points, "points")
        if values.ndim != 2 or values.shape[1] != 3 or np.isinf(values).any():
            raise DataError(f"points: they must be rows of three finite numbers; their shape is {values.shape}")
        places = start.places(values)
    moved = _moved(stored, places, from_, cluster, progress)
    if output is not None:
        _pass_list(source, Points(os.fspath(output), np.ascontiguousarray(moved[:, ::-1]), stated, end.grid()))
    return end.indices(moved)
