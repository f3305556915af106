"""apply: brings every channel of a stored volume to the fixed grid."""

from __future__ import annotations

import dataclasses
import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from .. import warp
from .._calls import VoxflowWarning
from .._core import DataError, UsageError
from .._placed import FilePath
from .._transforms import Interpolation
from ._arrays import Level, create_level
from ._clusters import Cluster, running
from ._fields import StoredField, open_field
from ._geometry import Lattice, Tiling
from ._ome import ome_attributes
from ._outputs import claimed, require_outside
from ._pyramids import field_around, output_pyramid, raised
from ._runner import Clock, Progress, Runner
from ._volumes import Volume, open_volume
from ._workers import own_capacity, require_block, worker_device

# In voxels. A spline's coefficients depend on far voxels, by less than a float's rounding from there on.
_MARGINS = {"cubic": 14, "quintic": 22}
_SAMPLE_SIDE = 64


@dataclasses.dataclass(frozen=True)
class BlockWarp:
    """The task that writes one block of all channels. It gives whether the field led into the image there."""

    field: Level
    image: Level
    target: Level
    tiling: Tiling
    interpolation: Interpolation
    fill: float

    def __call__(self, number: int, clock: Clock) -> tuple[float]:
        box = self.tiling.box(number)
        lattice = self.target.lattice.part(box)
        with clock("read"):
            if self.field.lattice == self.target.lattice:
                vectors = self.field.read(box, slice(None))
            else:
                vectors = raised(*field_around(self.field, lattice), lattice)
            reach = self.image.lattice.around(lattice.reached(vectors), _MARGINS.get(self.interpolation, 3))
        if reach.voxels == 0:
            return (0,)
        field = lattice.field(vectors)
        del vectors
        for channel in range(self.image.channels):
            with clock("read"):
                values = self.image.read(reach, channel)
                if np.all(values == self.fill):
                    continue
            with clock("warp"):
                image = self.image.lattice.part(reach).image(values)
                warped = warp(image, field, interpolation=self.interpolation, fill=self.fill, device=worker_device())
            with clock("write"):
                self.target.write(box, warped.array, channel)
        return (1,)


@dataclasses.dataclass(frozen=True)
class LabelTest:
    """The task that asks `warp` whether it takes samples of an image for a label map. All blocks then go by that."""

    image: Level

    def __call__(self, clock: Clock) -> bool:
        tiling, votes = Tiling(self.image.lattice.shape, _SAMPLE_SIDE), []
        # This step visits every box once, and each far from the last.
        step = next(
            step for step in range(int(0.618 * len(tiling)), len(tiling) + 1) if math.gcd(step, len(tiling)) == 1
        )
        for visit in range(len(tiling)):
            with clock("read"):
                values = self.image.read(tiling.box((len(tiling) // 2 + visit * step) % len(tiling)))
            if np.fmin.reduce(values, None) < np.fmax.reduce(values, None):
                votes.append(self._is_not_blended(values))
            if len(votes) == 5 or (votes and visit >= 200):
                break
        return 2 * sum(votes) > len(votes)

    @staticmethod
    def _is_not_blended(values: NDArray[Any]) -> bool:
        if values.dtype.kind != "f":  # As floats, large ids would all be equal.
            values = np.unique(values, return_inverse=True)[1].reshape(values.shape).astype(np.uint32)
        shift = np.eye(4)
        shift[:3, 3] = np.where(np.array(values.shape[::-1]) > 1, 0.3, 0)
        image = Lattice(values.shape).image(values)
        usual, linear = (
            warp(image, shift, reference=image, interpolation=kind, as_float=True, fill=0, device=worker_device())
            for kind in (None, "linear")
        )
        return not np.array_equal(usual.array, linear.array)


def _request(field: StoredField, image: Volume, interpolation: str | None, fill: float | None) -> dict[str, Any]:
    if interpolation not in (None, *get_args(Interpolation)):
        raise UsageError(f"interpolation is '{interpolation}', but must be one of {', '.join(get_args(Interpolation))}")
    dtype = np.dtype(image.levels[0].dtype)
    is_whole = dtype.kind != "f"
    if fill and is_whole and not (np.iinfo(dtype).min <= fill <= np.iinfo(dtype).max and fill == int(fill)):
        raise UsageError(f"the fill value {fill:g} is no {dtype.name}; choose another")
    stamps = {"field": field.volume.stamp(), "image": image.stamp()}
    return {"command": "apply", **stamps, "interpolation": interpolation, "fill": repr(float(fill or 0))}


def apply_with(
    runner: Runner,
    field: StoredField,
    image: Volume,
    path: FilePath,
    interpolation: Interpolation | None,
    fill: float | None,
    block: int | None,
) -> None:
    """`image` is in the field's unit."""
    source = image.levels[0]
    with claimed(path, _request(field, image, interpolation, fill)) as output:
        if output.record["is_finished"]:
            return
        if "block" not in output.record:
            if interpolation is None and "image-label" not in image.display:
                interpolation = "label" if runner.one("looking for labels", LabelTest(source)) else "linear"
                if interpolation == "label":
                    warnings.warn(f"{image.name}: looks like a label map, so it is not blended", VoxflowWarning, 3)
            spread = math.prod(np.divide(field.fixed.spacing, source.lattice.spacing))
            side = block or runner.one("planning the blocks", own_capacity).block_side({"preset": "motion"}, spread)
            output.keep(block=side, interpolation=interpolation or "label")
        side, kind = output.record["block"], output.record["interpolation"]
        outside = (fill or 0) if np.dtype(source.dtype).kind == "f" else int(fill or 0)
        target = create_level(output.path / "0", field.fixed, source.channels, source.dtype, side, outside)
        tiling = Tiling(field.fixed.shape, side)
        ledger = output.ledger("warp", (len(tiling), 1))
        runner.blocks("warp", BlockWarp(field.volume.levels[0], source, target, tiling, kind, outside), ledger)
        if not ledger.any():
            raise DataError(
                f"{image.name}: the field points wholly outside it; it must lie in the moving volume's space"
            )
        holds = "labels" if kind in ("label", "nearest") else "intensities"
        lattices = output_pyramid(runner, output, "warped", target, side, holds, outside)
        name = Path(image.name).name
        output.keep(ome_attributes(name, lattices, field.volume.unit, image.display), is_finished=True)


def _in_moving_space(volume: Volume, field: StoredField) -> Volume:
    """What a volume does not state is as in the moving one."""
    moving, unit = field.moving, field.volume.unit
    if volume.has_spacing:
        volume = volume.in_unit(unit, field.volume.name)
        if volume.has_origin:
            return volume
        # The outer corners of their first voxels meet, as those of a pyramid's levels do.
        origin = moving.places(-0.5) + np.divide(volume.lattice.spacing, 2)
        lattice = Lattice.of(volume.lattice.shape, volume.lattice.spacing, origin)
    elif volume.lattice.shape == moving.shape:
        lattice = moving
    else:
        raise DataError(
            f"{volume.name}: it states no voxel size, and its shape {volume.lattice.shape} is not that of the "
            f"moving volume, {moving.shape}; give its spacing"
        )
    return dataclasses.replace(volume, levels=[dataclasses.replace(volume.levels[0], lattice=lattice)], unit=unit)


def apply(
    field: FilePath,
    image: FilePath,
    output: FilePath,
    *,
    interpolation: Interpolation | None = None,
    fill: float | None = None,
    time: int | None = None,
    spacing: Sequence[float] | None = None,
    unit: str | None = None,
    block: int | None = None,
    cluster: Cluster = None,
    progress: Progress | bool = True,
) -> None:
    """Writes all channels of `image` on the fixed grid, in their own type, as OME-Zarr. A second call resumes.

    Args:
        field: The output of `register`, or the field within it.
        image: In the moving volume's space, at any resolution. An array that states no voxel size and has that
            volume's shape is taken to lie where it does. One that states no origin starts at that volume's corner.
        output: A new or empty folder.
        interpolation: As for `voxflow.warp`: by default `label` for a label map, and otherwise `linear`.
        fill: The value outside the image; by default 0.
        time, spacing, unit, block, cluster, progress: As for `register`.
    """
    require_block(block)
    stored = open_field(field)
    volume = _in_moving_space(open_volume(image, time, spacing, unit), stored)
    require_outside(output, [stored.volume, volume])
    with running(cluster, progress) as runner:
        apply_with(runner, stored, volume, output, interpolation, fill, block)
