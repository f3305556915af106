"""series."""

from __future__ import annotations

import dataclasses
import operator
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Call, Table
from ._core import DataError, UsageError
from ._kinds import from_file
from ._matrices import matrix_out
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
    mean: Any
    """The mean of the corrected frames, with affine_only=True or reference="mean"; or None."""
    transforms: list[Transform[Any]]
    """For each frame, with the reference as the fixed side. Empty without `fields`."""
    matrices: list[NDArray[np.float64]]
    """With affine_only=True, each frame's matrix from the reference's points to its own, as `warp` takes it."""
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
    reference: str
    affine_only: bool
    smooth_time: str | None
    cyclic: bool
    frame_to_frame: bool
    independent: bool
    time_step: float | None
    mask: Placed | None
    labels: Placed | None
    drawn_on: str | None
    has_drawings: bool
    needs_fields: bool
    inverse: bool
    interpolation: str
    fill: float | None
    as_float: bool
    report: str
    settings: dict[str, str]


def _frame_text(frame: int | str) -> str:
    return frame if isinstance(frame, str) else str(operator.index(frame))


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
    reference: int | Literal["mean"] = 0,
    affine_only: bool = False,
    smooth_time: float | Literal["auto"] | None = None,
    cyclic: bool = False,
    frame_to_frame: bool = False,
    independent: bool = False,
    mask: Any = None,
    labels: Any = None,
    points: Any = None,
    drawn_on: int | Literal["mean"] | None = None,
    coordinates: Coordinates | None = None,
    report: FilePath | None = None,
    fields: bool | None = None,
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
        reference: The frame that the others are registered to, from 0; or the frames' own mean.
        affine_only: Corrects rigid motion alone, and adds its six parameters to the table. Their x is an array's last
            axis.
        smooth_time: Smooths the motion over about so many frames to each side.
        cyclic: The first frame follows the last, as in a heartbeat or a breath. It implies smooth_time="auto".
        frame_to_frame: Registers neighbours and composes their fields, for frames that change their looks.
        independent: Starts no frame from its neighbour's field.
        mask: Only where this is not zero counts.
        labels, points: On the reference frame, to carry through all frames. `warp_points` explains `coordinates`.
        drawn_on: The frame that they lie on instead. It must be stated if the reference is the mean.
        report: Where to write an HTML page with the motion over time, and the frames.
        fields: Whether to keep the transforms, which take most of the memory. By default it does, unless `affine_only`.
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
    if report is not None and not os.fspath(report).lower().endswith((".html", ".htm")):
        raise UsageError(f"{report}: the name must end in .html")
    if report is not None and not Path(report).absolute().parent.is_dir():
        raise DataError(f"{report}: its folder does not exist")
    keeps_fields = not affine_only if fields is None else bool(fields)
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
    matrices: dict[int, NDArray[np.float64]] = {}
    moved: dict[int, NDArray[np.float64]] = {}

    def stored(grid: Grid, frame: int) -> Grid:
        return from_file(grid, paths[frame]) if len(paths) > 1 and not uid else grid

    def keep(
        frame: int,
        own: Grid,
        field: Placed | None,
        back: Placed | None,
        alignment: Matrix,
        image: Placed,
        ids: Placed | None,
    ) -> None:
        nonlocal points
        first, own = stored(image.grid, 0 if reference == "mean" else int(reference)), stored(own, frame)
        corrected[frame] = image
        if affine_only:
            matrices[frame] = matrix_out(alignment, space)
        if back is not None:
            undone = np.linalg.inv(alignment).astype(np.float64)
            backward[frame] = Transform(
                space.to_field(back), spacing, spacing, _fixed=own, _moving=first, _alignment=undone
            )
        if ids is not None:
            carried[frame] = ids
        if field is None:
            return
        way = Transform(space.to_field(field), spacing, spacing, _fixed=first, _moving=own, _alignment=alignment)
        if keeps_fields:
            forward[frame] = way
        if points is None:
            return
        if frame == drawn_on != reference:  # That frame comes first.
            output = Path(scratch, Path(points).name) if is_path(points) else None
            on_reference = warp_points(points, way, from_="moving", coordinates=coordinates, output=output)
            points = output or on_reference
        moved[frame] = warp_points(points, way, from_="fixed", coordinates=coordinates)

    with tempfile.TemporaryDirectory() as scratch, showing(progress, "series") as shown:
        request = SeriesRequest(
            frames=held,
            paths=paths,
            scratch=scratch,
            uid=uid,
            channel=None if channel is None else str(channel),
            reference=_frame_text(reference),
            affine_only=bool(affine_only),
            smooth_time=None if smooth_time is None else str(smooth_time),
            cyclic=bool(cyclic),
            frame_to_frame=bool(frame_to_frame),
            independent=bool(independent),
            time_step=time_step,
            mask=region,
            labels=regions,
            drawn_on=None if drawn_on is None else _frame_text(drawn_on),
            has_drawings=labels is not None or points is not None,
            needs_fields=keeps_fields or points is not None,
            inverse=bool(inverse),
            interpolation=interpolation,
            fill=None if fill is None else float(fill),
            as_float=bool(as_float),
            report="" if report is None else os.fspath(report),
            settings=settings,
        )
        rows, time_step, mean, page = Call(device, max_memory, shown).run(_core.series, request, keep)
    if report is not None:
        Call().run(_core.write_bytes, page, report)

    def in_order(by_frame: dict[int, Any]) -> list[Any]:
        return [by_frame[frame] for frame in sorted(by_frame)]

    result = Series(rows)
    result.corrected = _joined(in_order(corrected), space, is_list, time_step)
    result.labels = _joined(in_order(carried), space, is_list, time_step) if carried else None
    result.mean = None if mean is None else space.to_image(mean)
    result.matrices = in_order(matrices)
    result.transforms, result.inverses, result.points = in_order(forward), in_order(backward), in_order(moved)
    return result
