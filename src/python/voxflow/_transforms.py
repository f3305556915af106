"""warp, compose and invert."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _chains, _core, _results
from ._calls import Call
from ._core import UsageError
from ._kinds import from_file
from ._placed import Placed, as_numpy, in_own_type, is_path
from ._shapes import array_to_warp
from ._spaces import ArraySpace, Space, Spacing, space_of

Interpolation = Literal["nearest", "linear", "cubic", "quintic", "label"]


def _image_to_warp(image: Any, space: Space, quantity: str | None) -> Placed:
    if is_path(image):
        placed = Call().run(_core.read_image, image, "", None, True)
        return placed.but(grid=from_file(placed.grid, image))
    placed = space.image(image, "image")
    if not isinstance(space, ArraySpace) or quantity in (None, "scalars"):
        return placed if space.has_header else placed.but(quantity="scalars")
    if quantity not in ("vector-voxel", "tensor-voxel"):
        raise UsageError(f"quantity is '{quantity}', but for an array must be scalars, vector-voxel or tensor-voxel")
    return space.directed(placed, quantity)


def warp(
    image: Any,
    field: Any = (),
    *,
    interpolation: Interpolation | None = None,
    fill: float | None = None,
    as_float: bool = False,
    preserve_mass: bool = False,
    quantity: str | None = None,
    reference: Any = None,
    channel_axis: int | None = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Any:
    """Samples `image` at x + u(x), for each voxel x of the field's grid, as `voxflow apply` does.

    Args:
        image: In the moving image's space. It may have channels, and frames unless it is an array.
        field: What `register` returned, a field, a matrix, an ITK transform or the path of one; or a list of them,
            from the fixed side to the moving one. Without one, the image is only resampled on `reference`.
        interpolation: `label` takes the value with the most weight among a point's neighbours. It is the default for
            a label map, and linear for any other image.
        fill: The value outside the image and where it is missing; by default its background: 0, or air in CT.
        as_float: Gives 32-bit floats. Otherwise values are rounded and clipped to the image's own type.
        preserve_mass: Takes the values for a density, and scales them by the change of volume, so that their integral
            stays. It gives floats.
        quantity: What the channels are, such as vector-lps or tensor-voxel, unless a header says so. Vectors and
            tensors are turned with the tissue. In an array, they count along its axes.
        reference: An image whose grid the result takes, in place of the first field's.
        channel_axis: An array's axis of channels, here and in the result; by default the last, if its shape shows that.
        spacing, moving_spacing: For arrays, the voxel sizes of the field and, if it differs, of the image.
    """
    if isinstance(image, _results.Transform):
        raise TypeError("warp takes the image first and then the field, unlike `voxflow apply`")
    ndim = None
    if reference is not None and not _chains.parts_of(field):
        ndim = space_of(reference, "reference").ndim
    elif isinstance(field, tuple) and not field:
        raise UsageError("warp needs a field, or a reference to resample the image on")
    chain = _chains.chain_of(field, spacing, moving_spacing, [reference, image], ndim=ndim)
    space = chain.there.of(image, "image")
    grid = None if reference is None else chain.here.grid(reference, "reference")
    if isinstance(space, ArraySpace):
        image, target = as_numpy(image, "image"), grid or chain.fixed
        shape = space.shape_of(target) if target else np.shape(image)[: space.ndim]
        moving_shape = space.shape_of(chain.moving) if chain.moving else None
        image = array_to_warp(image, shape, moving_shape, moving_spacing is not None, channel_axis)
    elif channel_axis is not None:
        raise UsageError("channel_axis is for arrays; other images know their channels")
    source = _image_to_warp(image, space, quantity)
    outside = None if fill is None else float(fill)
    if interpolation is None and isinstance(space, ArraySpace) and image.dtype.kind == "b" and not as_float:
        interpolation = "linear"  # Blending does not harm booleans.
    how = interpolation, outside, bool(as_float), quantity, space.has_geometry, bool(preserve_mass)
    warped = Call(device, max_memory).run(_core.warp, chain, source, grid, *how)
    if not isinstance(space, ArraySpace):
        return space.to_image(warped)
    values = space.to_numpy(warped)
    values = values[..., np.newaxis] if values.ndim < np.ndim(image) else values
    if not (as_float or preserve_mass) and not np.ma.is_masked(image):
        values = in_own_type(values, image.dtype, outside)
    return space.to_own_kind(values if channel_axis is None else np.moveaxis(values, -1, channel_axis))


def compose(
    *transforms: Any,
    reference: Any = None,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Any:
    """The one transform that does what these do in turn: from A to C, for one from A to B and one from B to C.

    It is a `Transform` if one of them is, a matrix if all are linear and there is no reference, and otherwise a field.

    Args:
        transforms: Each as for `warp`. A fixed point passes through the first one first.
        reference: An image whose grid the field takes, in place of the first field's.
        spacing: For plain arrays, the voxel size along each axis.
    """
    parts = [part for transform in transforms for part in _chains.parts_of(transform)]
    chain = _chains.chain_of(parts, spacing, None, [reference], "transforms")
    if reference is None and (matrix := chain.matrix()) is not None:
        return chain.to_linear(matrix)
    grid = None if reference is None else chain.here.grid(reference, "reference")
    field = chain.here.to_field(Call(device, max_memory).run(_core.compose, chain, grid))
    if not chain.is_result:
        return field
    return _results.Transform(field, *chain.spacings, _fixed=grid or chain.fixed, _moving=chain.moving)


def invert(
    field: Any,
    *,
    reference: Any = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Any:
    """The transform from moving to fixed points, with which `warp` brings images from the fixed side to the moving one.

    It is a `Transform` for a `Transform`, a matrix for a matrix without a reference, and otherwise a field.

    Args:
        field: As for `warp`.
        reference: The moving image, on whose grid the inverse lies. A `Registration` knows it; otherwise the default
            is the field's own grid.
        spacing, moving_spacing: For arrays, the voxel sizes of the field and, if it differs, of the reference.
    """
    chain = _chains.chain_of(field, spacing, moving_spacing, [reference])
    if reference is None and (matrix := chain.matrix()) is not None:
        return chain.to_linear(np.linalg.inv(matrix).astype(np.float64))
    grid = chain.moving if reference is None else chain.there.grid(reference, "reference")
    if grid is None and moving_spacing is not None:
        raise UsageError("moving_spacing needs a reference, which gives the shape of the inverse")
    inverse = chain.here.to_field(Call(device, max_memory).run(_core.invert, chain, grid))
    if not chain.is_result:
        return inverse
    fixed_spacing, own_spacing = chain.spacings[0], chain.spacings[grid is not None]
    return _results.Transform(inverse, own_spacing, fixed_spacing, _fixed=grid, _moving=chain.fixed)
