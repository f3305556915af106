"""register, warp and jacobian."""

from __future__ import annotations

import dataclasses
import json
import keyword
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import log_notes, turn, warn_caller
from ._matrices import is_linear, matrix_rows
from ._shapes import array_to_warp
from ._spaces import Placed, Space, Spacing, in_own_type, spaces_of

if TYPE_CHECKING:
    import SimpleITK as sitk

Image = TypeVar("Image", NDArray[Any], "sitk.Image")
Option = bool | float | str | Sequence[int] | None


class Verdict(TypedDict):
    """Whether a registration can be trusted, judged by its similarity, overlap, folds and warnings."""

    grade: Literal["good", "doubtful", "failed"]
    reasons: list[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Registration(Generic[Image]):
    """What `register` found. `warp` and `jacobian` take it in place of a field, and then know the spacings too."""

    field: Image = dataclasses.field(repr=False)
    """The displacement u on the fixed grid, so that moving(x + u(x)) matches fixed(x). It includes the alignment."""
    inverse: Image | None = dataclasses.field(repr=False)
    """The field on the moving grid that undoes it, if that was asked for."""
    report: dict[str, Any]
    """As from `voxflow register --json`. Its x is an array's last axis."""
    spacing: Spacing
    moving_spacing: Spacing
    moving_shape: tuple[int, ...] | None = None
    """For arrays."""

    @property
    def verdict(self) -> Verdict:
        """The grade that `voxflow register` prints, with its reasons."""
        verdict: Verdict = self.report["verdict"]
        return verdict


def _option_text(value: object) -> str:
    return ",".join(str(item).lower() for item in np.ravel(np.asarray(value, dtype=object)))


def _keyword_of(option: str) -> str:
    return option + "_" * keyword.iskeyword(option)


def _settings(preset: str, options: Mapping[str, Option]) -> dict[str, str]:
    names = {spelling: name for name in _core.option_help() for spelling in (name, _keyword_of(name))}
    if unknown := options.keys() - names.keys():
        raise TypeError(f"register() got an unexpected keyword argument '{min(unknown)}'")
    return {"preset": preset} | {names[key]: _option_text(value) for key, value in options.items() if value is not None}


def _device(device: str | int, max_memory: str | int | None) -> tuple[str, str | None]:
    return str(device), None if max_memory is None else str(max_memory)


def _companion(space: Space, image: Any, name: str, first: Placed) -> Placed:
    """A mask or a further channel. Only a SimpleITK image can say that it lies on another grid."""
    placed = space.volume(image, name)
    if not space.has_geometry and placed.values.shape != first.values.shape:
        raise _core.DataError(f"{name}: its shape is {np.shape(image)}, but must be that of {first.name}")
    return placed


def _weight(weight: float) -> float:
    if not 1e-6 <= weight <= 1e6:
        raise _core.UsageError(f"a channel's weight is {weight}, but must be from 1e-6 to 1e6")
    return float(weight)


def _unpacked(field: Any, spacing: Spacing, moving_spacing: Spacing = None) -> tuple[Any, list[Spacing]]:
    if not isinstance(field, Registration):
        return field, [spacing, spacing if moving_spacing is None else moving_spacing]
    if spacing is not None:
        raise _core.UsageError("spacing is for a plain field; a Registration has its own")
    return field.field, [field.spacing, field.moving_spacing if moving_spacing is None else moving_spacing]


def register(
    fixed: Image,
    moving: Image,
    *,
    preset: str = "motion",
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    fixed_mask: Image | None = None,
    moving_mask: Image | None = None,
    channels: Sequence[tuple[Image, Image, float]] = (),
    init: Image | Registration[Image] | NDArray[Any] | sitk.Transform | None = None,
    inverse: bool = False,
    device: str | int = "auto",
    max_memory: str | int | None = None,
    **options: Option,
) -> Registration[Image]:
    """Finds the field u for which moving(x + u(x)) matches fixed(x), in 2D or 3D.

    For arrays, the field has the shape (ndim, *fixed.shape). Component k points along axis k, in the unit of `spacing`,
    which by default is voxels. For SimpleITK images it is a vector image in millimetres, as ITK reads it.

    Args:
        fixed, moving: Two arrays or two SimpleITK images, of any real type and any sizes. NaN counts as missing.
        preset: motion, sliding, followup, subjects, multimodal or classic.
        spacing: For arrays, the voxel size along each of their axes. Their first voxels lie at the same point.
        moving_spacing: Likewise, if that of `moving` differs.
        fixed_mask, moving_mask: Only voxels where these are not zero count.
        channels: Further (fixed, moving, weight) of the same subjects. The first pair's weight is 1.
        init: What to start from, in place of the alignment: an earlier field, a linear SimpleITK transform, or a 4×4
            matrix (3×3 in 2D) from fixed to moving points. Among arrays, a field lies on the fixed grid, and a matrix
            follows their axes.
        inverse: Whether to find the inverse field too.
        device: gpu, cpu, a number from `voxflow devices`, or part of a name.
        max_memory: The most device memory to use, in bytes or like "4G".

    The solver's options override the preset. Their lengths are in voxels, and their x is an array's last axis.
    """
    settings = _settings(str(preset), options)
    moving_spacing = spacing if moving_spacing is None else moving_spacing
    here, there = spaces_of(fixed, "fixed", [spacing, moving_spacing])
    target, source = here.volume(fixed, "fixed"), there.volume(moving, "moving")
    target_mask = None if fixed_mask is None else _companion(here, fixed_mask, "fixed_mask", target)
    source_mask = None if moving_mask is None else _companion(there, moving_mask, "moving_mask", source)
    further = [
        (_companion(here, one, "channels", target), _companion(there, other, "channels", source), _weight(weight))
        for one, other, weight in channels
    ]
    start: Placed | list[list[float]] | None = None
    if isinstance(init, Registration):
        start = spaces_of(fixed, "fixed", [init.spacing])[0].field(init.field, "init")
    elif is_linear(init):
        start = matrix_rows(init, "init", here)
    elif init is not None:
        start = here.field(init, "init")
        if not here.has_geometry and np.shape(init)[1:] != np.shape(fixed)[: here.ndim]:
            raise _core.DataError(f"init: its shape is {np.shape(init)}, but that of fixed is {np.shape(fixed)}")
    with turn():
        forward, backward, text = _core.register(
            target,
            source,
            target_mask,
            source_mask,
            further,
            start,
            bool(inverse),
            settings,
            _device(device, max_memory),
        )
    report = json.loads(text)
    warn_caller(report["warnings"])
    undoing = None if backward is None else there.to_field(backward, source)
    shape = None if there.has_geometry else np.shape(moving)[: there.ndim]
    return Registration(here.to_field(forward, target), undoing, report, spacing, moving_spacing, shape)


if register.__doc__:
    register.__doc__ += "".join(
        "\n" + textwrap.fill(f"{_keyword_of(name)}: {text}", 116, initial_indent=" " * 8, subsequent_indent=" " * 12)
        for name, text in _core.option_help().items()
    )


def warp(
    image: Image,
    field: Image | Registration[Image],
    *,
    interpolation: Literal["nearest", "linear", "cubic", "quintic", "label"] = "linear",
    fill: float | None = None,
    as_float: bool = False,
    channel_axis: int | None = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Image:
    """Samples `image` at x + u(x), for each voxel x of the field's grid.

    Args:
        image: In the moving image's space. An array may have an axis of channels.
        field: What `register` returned, or a field in the same layout.
        interpolation: `label` takes the value with the most weight among a point's neighbours.
        fill: The value outside the image and where it is missing; by default its background: 0, or air in CT.
        as_float: Gives 32-bit floats. Otherwise values are rounded and clipped to the image's own type.
        channel_axis: An array's axis of channels, here and in the result; by default the last, if its shape shows that.
        spacing, moving_spacing: For arrays, the voxel sizes of the field and, if it differs, of the image.
    """
    vectors, spacings = _unpacked(field, spacing, moving_spacing)
    here, there = spaces_of(vectors, "field", spacings, is_field=True)
    target = here.field(vectors, "field")
    if not there.has_geometry:
        moving_shape = field.moving_shape if isinstance(field, Registration) else None
        image = array_to_warp(image, np.shape(vectors)[1:], moving_shape, moving_spacing is not None, channel_axis)
    elif channel_axis is not None:
        raise _core.UsageError("channel_axis is for arrays; a SimpleITK image knows its channels")
    source = there.image(image, "image")
    outside = None if fill is None else float(fill)
    with turn():
        values, messages, notes = _core.warp(
            source, target, interpolation, outside, bool(as_float), _device(device, max_memory)
        )
    warn_caller(messages)
    log_notes(notes)
    if isinstance(image, np.ndarray) and not as_float and not np.ma.is_masked(image):
        values = in_own_type(values, image.dtype, outside)
    result: Any = here.to_image(values, target, like=image)
    warped: Image = result if channel_axis is None else np.moveaxis(result, -1, channel_axis)
    return warped


def jacobian(
    field: Image | Registration[Image],
    *,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Image:
    """The determinant of I + ∇u, by central differences: above 1 where the moving image's tissue is larger.

    Args:
        field: What `register` returned, or a field in the same layout.
        spacing: For an array, the voxel size along each axis.
    """
    vectors, spacings = _unpacked(field, spacing)
    space = spaces_of(vectors, "field", spacings, is_field=True)[0]
    placed = space.field(vectors, "field")
    with turn():
        values = _core.jacobian(placed, _device(device, max_memory))
    determinants: Image = space.to_image(values, placed)
    return determinants
