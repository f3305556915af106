"""series."""

from __future__ import annotations

import dataclasses
import operator
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Call, Table
from ._core import DataError, UsageError
from ._kinds import from_file
from ._options import Option, settings_of
from ._placed import FilePath, Grid, Matrix, Placed, is_path, real_array
from ._points import Coordinates, warp_points
from ._progress import Progress, showing
from ._results import Transform
from ._spaces import Space, Spacing, space_of, world_space_of
from ._transforms import Interpolation


class Series(Table):
    """A row for each frame, with the columns of frames.csv. `pandas.DataFrame` takes it as it is."""

    corrected: Any
    """The frames on the reference's grid: a list for a list, and otherwise one image with frames."""
    transforms: list[Transform[Any]]
    """For each frame, with the reference as the fixed side. Empty with fields=False."""
    inverses: list[Transform[Any]]
    """Likewise the other way, with inverse=True."""
    labels: Any
    """The label map in each frame, in the form of `corrected`; or None."""
    points: list[NDArray[np.float64]]
    """The points in each frame, if there are any."""


@dataclasses.dataclass
class SeriesRequest:
    """The compiled module reads it."""

    frames: Sequence[Placed]
    paths: Sequence[FilePath]
    """In place of the frames."""
    scratch: str
    uid: str
    channel: str | None
    reference: int
    frame_to_frame: bool
    independent: bool
    time_step: float | None
    mask: Placed | None
    labels: Placed | None
    inverse: bool
    interpolation: str
    fill: float | None
    as_float: bool
    settings: dict[str, str]


def _frames_in_memory(frames: Any, spacing: Spacing) -> tuple[Space, list[Placed], float | None]:
    """With their time step, if they state one."""
    if world_space_of(frames, "frames") is not None:
        space = space_of(frames, "frames", spacing)
        whole = space.image(frames, "frames")
        if whole.channels > 1:
            raise DataError(f"frames: it has {whole.channels} channels; a series in memory needs one")
        each = [whole.but(values=values[np.newaxis]) for values in whole.values]
        return space, each, whole.time_step if whole.time_step > 0 else None
    if not isinstance(frames, list | tuple) and (shape := real_array(frames, "frames").shape)[2:3] == ():
        raise DataError(f"frames: its shape is {shape}, but must be (T, M, N) or (T, M, N, P)")
    space = space_of(frames[0], "frames[0]", spacing)
    each = [space.volume(frames[at], f"frames[{at}]") for at in range(len(frames))]
    return space, [space.on_grid(frame, each[0].grid, "frames[0]") for frame in each], None


def _joined(images: list[Placed], space: Space, is_list: bool, time_step: float | None) -> Any:
    if is_list or any(image.grid != images[0].grid for image in images):
        return [space.to_image(image) for image in images]
    values = np.concatenate([image.values for image in images])
    return space.to_image(images[0].but(values=values, time_step=time_step or 1.0))


def series(
    frames: Any,
    *,
    reference: int = 0,
    frame_to_frame: bool = False,
    independent: bool = False,
    mask: Any = None,
    labels: Any = None,
    points: Any = None,
    coordinates: Coordinates | None = None,
    fields: bool = True,
    inverse: bool = False,
    interpolation: Interpolation = "linear",
    fill: float | None = None,
    as_float: bool = False,
    time_step: float | None = None,
    uid: str = "",
    channel: int | str | None = None,
    spacing: Spacing = None,
    preset: str | None = None,
    progress: Progress = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
    **options: Option,
) -> Series:
    """Registers every frame of a time series to one of them, as `voxflow series` does. The results stay in memory.

    Args:
        frames: A list of images in order of time; a 4D image or file; a folder of DICOM phases; or an array whose
            first axis is time.
        reference: The frame that the others are registered to, from 0.
        frame_to_frame: Registers neighbours and composes their fields, for frames that change their looks.
        independent: Starts no frame from its neighbour's field.
        mask: Only where this is not zero counts.
        labels, points: On the reference frame, to carry through all frames. `warp_points` explains `coordinates`.
        fields: False keeps no transforms, which take most of the memory.
        inverse: Keeps those that lead from each frame to the reference too.
        interpolation, fill, as_float: For the corrected frames, as in `warp`.
        time_step: In seconds; by default what the input states.
        uid, channel: Choose a series in a DICOM folder, and what to compare of files with several channels.

    `register` explains the other arguments, and the solver's options.
    """
    if getattr(frames, "ndim", None) == 1 and np.asarray(frames).dtype.kind in "OU":
        frames = list(frames)  # A table's column of paths.
    settings, is_list = settings_of("series", preset, options), isinstance(frames, list | tuple)
    if is_list and len(frames) < 2:
        raise UsageError(f"frames has {len(frames)} item(s), but a series needs two or more")
    if time_step is not None and not 1e-9 <= time_step <= 1e12:
        raise UsageError(f"time_step is {time_step}, but must be a positive number of seconds")
    paths = list(frames) if is_list else [frames]
    held: list[Placed] = []
    if all(map(is_path, paths)):
        space = space_of(paths[0], "frames", spacing)
    else:
        space, held, own_step = _frames_in_memory(frames, spacing)
        paths, time_step = [], time_step or own_step
        if len(held) < 2:
            raise DataError("frames: it is one volume; a series is a 4D image or a list of volumes")
    grid = held[0].grid if held else None
    region = None if mask is None else space.on_grid(space.volume(mask, "mask"), grid, "a frame")
    regions = None if labels is None else space.on_grid(space.image(labels, "labels"), grid, "a frame")
    corrected: dict[int, Placed] = {}
    carried: dict[int, Placed] = {}
    forward: dict[int, Transform[Any]] = {}
    backward: dict[int, Transform[Any]] = {}
    moved: dict[int, NDArray[np.float64]] = {}

    def stored(grid: Grid, frame: int) -> Grid:
        return from_file(grid, paths[frame]) if len(paths) > 1 and not uid else grid

    def keep(
        frame: int, own: Grid, field: Placed, back: Placed | None, alignment: Matrix, image: Placed, ids: Placed | None
    ) -> None:
        first, own = stored(field.grid, reference), stored(own, frame)
        way = Transform(space.to_field(field), spacing, spacing, _fixed=first, _moving=own, _alignment=alignment)
        corrected[frame] = image
        if fields:
            forward[frame] = way
        if back is not None and inverse:
            undone = np.linalg.inv(alignment).astype(np.float64)
            backward[frame] = Transform(
                space.to_field(back), spacing, spacing, _fixed=own, _moving=first, _alignment=undone
            )
        if ids is not None:
            carried[frame] = ids
        if points is not None:
            moved[frame] = warp_points(points, way, from_="fixed", coordinates=coordinates)

    with tempfile.TemporaryDirectory() as scratch, showing(progress, "series") as shown:
        request = SeriesRequest(
            frames=held,
            paths=paths,
            scratch=scratch,
            uid=uid,
            channel=None if channel is None else str(channel),
            reference=operator.index(reference),
            frame_to_frame=bool(frame_to_frame),
            independent=bool(independent),
            time_step=time_step,
            mask=region,
            labels=regions,
            inverse=bool(inverse),
            interpolation=interpolation,
            fill=None if fill is None else float(fill),
            as_float=bool(as_float),
            settings=settings,
        )
        rows, time_step = Call(device, max_memory, shown).run(_core.series, request, keep)

    def in_order(by_frame: dict[int, Any]) -> list[Any]:
        return [by_frame[frame] for frame in sorted(by_frame)]

    result = Series(rows)
    result.corrected = _joined(in_order(corrected), space, is_list, time_step)
    result.labels = _joined(in_order(carried), space, is_list, time_step) if carried else None
    result.transforms, result.inverses, result.points = in_order(forward), in_order(backward), in_order(moved)
    return result
