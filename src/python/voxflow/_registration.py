"""register."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _chains, _core
from ._calls import Call
from ._core import DataError, UsageError
from ._guidance import guidance_of
from ._image import Image
from ._kinds import read_volumes
from ._options import Option, option_lines, settings_of
from ._placed import Placed, is_path
from ._points import Coordinates, Side
from ._progress import Progress, showing
from ._results import Registration, Transform
from ._spaces import Space, Spacing, respaced, space_of

_Channel = tuple[Placed, Placed, float]


def _compared(
    sides: tuple[Space, Space], images: Sequence[Any], names: Sequence[str], weight: float, channel: str | None
) -> list[_Channel]:
    """A file may bring several channels."""
    if channel is not None and not any(map(is_path, images)):
        raise UsageError("channel is for paths; pick the channel of an image in memory yourself")
    for space, image, name in zip(sides, images, names, strict=True):
        space.of(image, name)
    fixed, moving = (
        read_volumes(image, channel) if is_path(image) else [space.volume(image, name)]
        for space, image, name in zip(sides, images, names, strict=True)
    )
    if len(fixed) != len(moving):
        raise DataError(
            f"{fixed[0].name} and {moving[0].name}: have {len(fixed)} and {len(moving)} channel(s) to compare; choose "
            "one with channel"
        )
    return [(one, other, weight) for one, other in zip(fixed, moving, strict=True)]


def _checked_channel(entry: Any, name: str) -> tuple[Any, Any, float]:
    if not isinstance(entry, list | tuple) or len(entry) != 3:
        found = f"has {len(entry)} item(s)" if isinstance(entry, list | tuple) else f"is a {type(entry).__name__}"
        raise UsageError(f"{name} {found}, but channels must be a list of (fixed, moving, weight)")
    fixed, moving, weight = entry
    if not isinstance(weight, int | float | np.number) or not 1e-6 <= float(weight) <= 1e6:
        found = str(weight) if np.isscalar(weight) else f"a {type(weight).__name__}"
        raise UsageError(f"{name}: its weight is {found}, but must be a number from 1e-6 to 1e6")
    return fixed, moving, float(weight)


def _start(init: Any, space: Space, fixed: Placed, call: Call) -> _chains.Step:
    step = _chains.as_one(_chains.chain_in(space, init, "init"), fixed.grid, call)
    if isinstance(step, Placed) and not isinstance(init, Transform):
        return space.on_grid(step, fixed.grid, "fixed")
    return step


def register(
    fixed: Any,
    moving: Any,
    *,
    preset: str = "auto",
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    fixed_mask: Any = None,
    moving_mask: Any = None,
    fixed_points: Any = None,
    moving_points: Any = None,
    coordinates: Coordinates | None = None,
    fixed_labels: Any = None,
    moving_labels: Any = None,
    rigid_mask: Any = None,
    incompressible_mask: Any = None,
    channels: Sequence[tuple[Any, Any, float]] = (),
    channel: int | str | None = None,
    init: Any = None,
    affine_only: bool = False,
    inverse: bool = False,
    confidence: bool = False,
    log_energy: bool = False,
    progress: Progress = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
    **options: Option,
) -> Registration[Any]:
    """Finds the field u for which moving(x + u(x)) matches fixed(x), in 2D or 3D.

    For arrays, the field has the shape (ndim, *fixed.shape). Component k points along axis k, in the unit of `spacing`,
    which by default is voxels. Otherwise it is a vector image of the kind of `fixed`, in LPS millimetres as in ITK.

    Args:
        fixed, moving: Two arrays; or paths, SimpleITK, nibabel or ANTsPy images, in any mix. NaN counts as missing.
        preset: auto, motion, sliding, followup, subjects, multimodal, material or classic.
        spacing: For arrays, the voxel size along each of their axes. Their first voxels lie at the same point.
        moving_spacing: Likewise, if that of `moving` differs.
        fixed_mask, moving_mask: Only voxels where these are not zero count.
        fixed_points, moving_points: Landmarks, which the field takes to their partners: arrays with a row for each
            point, or the paths of lists.
        coordinates: Of those, as for `warp_points`.
        fixed_labels, moving_labels: Label maps; the field matches each label that both have.
        rigid_mask: On the fixed volume. Each connected part of one value only shifts and turns.
        incompressible_mask: On the fixed volume. Tissue keeps its volume where this is not zero.
        channels: Further (fixed, moving, weight) of the same subjects. The first pair's weight is 1.
        channel: What to compare of files that have several: a number from 0, "all" or "brightness".
        init: What to start from, in place of the alignment: an earlier field, an ITK transform, a 4×4 matrix (3×3 in
            2D) from fixed to moving points, or the path of one. A matrix follows the axes of arrays; it is in RAS if
            `fixed` is from nibabel, and otherwise in LPS.
        affine_only: Stops after the alignment.
        inverse: Whether to find the inverse field too.
        confidence: Whether to find each voxel's expected error too, which takes twice as long.
        log_energy: Adds the energy after each warp to the report and its page.
        progress: By default a long call shows a bar in a terminal or notebook. A function is told the share done.
        device: gpu, cpu, a number from `devices`, or part of a name.
        max_memory: The most device memory to use, in bytes or like "4G".

    The solver's options override the preset. Their lengths are in voxels, and their x is an array's last axis.
    """
    settings = settings_of("register", preset, options)
    if not isinstance(channels, list | tuple):
        raise UsageError(f"channels is a {type(channels).__name__}, but must be a list of (fixed, moving, weight)")
    further = [_checked_channel(entry, f"channels[{at}]") for at, entry in enumerate(channels)]
    moving_spacing = spacing if moving_spacing is None else moving_spacing
    here = space_of(fixed, "fixed", spacing)
    there, choice = respaced(here, moving_spacing), None if channel is None else str(channel)
    pairs = _compared((here, there), (fixed, moving), ("fixed", "moving"), 1, choice)
    target, source, _ = pairs[0]
    for at, (*images, weight) in enumerate(further):
        names = [f"{side} of channels[{at}]" for side in ("fixed", "moving")]
        for one, other, _ in _compared((here, there), images, names, weight, choice):
            pairs.append((here.on_grid(one, target.grid, "fixed"), there.on_grid(other, source.grid, "moving"), weight))
    masks = [
        None if mask is None else space.on_grid(space.volume(mask, f"{side}_mask"), placed.grid, side)
        for space, mask, placed, side in [(here, fixed_mask, target, "fixed"), (there, moving_mask, source, "moving")]
    ]
    guidance = guidance_of(
        (Side("fixed", here, target.grid), Side("moving", there, source.grid)),
        (fixed_points, moving_points),
        coordinates,
        (fixed_labels, moving_labels),
        rigid_mask,
        incompressible_mask,
    )
    start = None if init is None else _start(init, here, target, Call(device, max_memory))
    inputs = [*(volume for pair in pairs for volume in pair[:2]), *(mask for mask in masks if mask), *guidance.images()]
    doubts = list(dict.fromkeys(warning for volume in inputs for warning in volume.warnings))
    with showing(progress, "register") as shown:
        forward, backward, errors, run = Call(device, max_memory, shown).run(
            _core.register,
            pairs,
            masks,
            start,
            guidance,
            settings,
            bool(affine_only),
            bool(inverse),
            bool(confidence),
            bool(log_energy),
            doubts,
        )
    report = json.loads(run.json())
    # The images themselves, as a view of their voxels may not outlive them.
    kept = [Image(placed) if is_path(image) else image for image, placed in [(fixed, target), (moving, source)]]

    def draw(result: Transform[Any], labels: Sequence[Any], is_page: bool) -> bytes:
        volumes = here.volume(kept[0], "fixed"), there.volume(kept[1], "moving")
        sides = (here, target, "fixed"), (there, source, "moving")
        outlined = [
            space.on_grid(space.image(image, f"{side}_contours"), placed.grid, side)
            for image, (space, placed, side) in zip(labels, sides, strict=False)
        ]
        field = here.field(result.field, "field")
        return Call(device, max_memory).run(_core.draw, run, *volumes, field, errors, outlined, is_page)

    return Registration(
        here.to_field(forward),
        spacing,
        moving_spacing,
        inverse=None if backward is None else here.to_field(backward),
        confidence=None if errors is None else here.to_image(errors),
        report=report,
        _fixed=target.grid,
        _moving=source.grid,
        _alignment=np.vstack([report["alignment"], [0, 0, 0, 1]]),
        _draw=draw,
    )


if register.__doc__:
    register.__doc__ += option_lines()
