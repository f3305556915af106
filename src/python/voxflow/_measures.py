"""jacobian, strain, stats, evaluate and average."""

from __future__ import annotations

import dataclasses
import json
import operator
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _chains, _core, _points, _results
from ._calls import Call, Table
from ._core import DataError, UsageError
from ._placed import FilePath, Matrix, Placed, is_path, real_array
from ._spaces import ArraySpace, Space, Spacing, space_of, world_space_of
from ._steps import Spline


@dataclasses.dataclass
class Derivative:
    """What the Jacobian and the strain are taken of. The compiled module reads it."""

    space: Space
    field: Placed
    removes_affine: bool
    affine: Matrix | None
    window: float
    gauge: float
    labels: Placed | None


def _one_field(chain: _chains.Chain, call: Call, reference: Any = None) -> Placed:
    if reference is not None:
        return call.run(_core.compose, chain, chain.here.grid(reference, "reference")).but(name=chain.name)
    if not isinstance(first := chain.steps[0], Placed):
        raise DataError(f"{chain.name}: it has no grid of its own; name one with reference")
    return (first if len(chain.steps) == 1 else call.run(_core.compose, chain, None)).but(name=chain.name)


def _derivative(
    field: Any,
    reference: Any,
    spacing: Spacing,
    remove_affine: Any,
    smooth: float,
    gauge: float,
    labels: Any,
    call: Call,
) -> Derivative:
    chain = _chains.chain_of(field, spacing, None, [reference, labels])
    if reference is None and any(isinstance(step, Spline) for step in chain.steps):
        reference = labels
    whole, space = _one_field(chain, call, reference), chain.here
    for name, length in ("smooth", smooth), ("gauge", gauge):
        if np.ndim(length) != 0 or not 0 <= length <= 1e6:
            raise UsageError(f"{name} is {length}, but must be one length from 0 to 1000000")
    affine = None
    if not isinstance(remove_affine, bool | np.bool_):
        affine = _chains.chain_in(space, remove_affine, "remove_affine").matrix()
        if affine is None:
            raise DataError("remove_affine: it holds a field, but must be True, False or a linear transform")
    regions = None if labels is None else space.on_grid(space.image(labels, "labels"), whole.grid, "the field's grid")
    return Derivative(space, whole, affine is not None or bool(remove_affine), affine, smooth, gauge, regions)


def jacobian(
    field: Any,
    *,
    log: bool = False,
    remove_affine: Any = False,
    reference: Any = None,
    smooth: float = 0,
    gauge: float = 0,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Any:
    """The determinant of I + ∇u, by central differences: above 1 where the moving image's tissue is larger.

    Args:
        field: As for `warp`.
        log: Gives the natural logarithm, which is NaN where the field folds.
        remove_affine: True measures what is left after the field's closest affine map. A linear transform, such as a
            registration's `alignment`, is removed instead.
        reference: An image on whose grid to measure, which a B-spline needs; by default the field's, or the labels'.
        smooth: The sigma of a Gaussian window, in millimetres or in the unit of `spacing`.
        gauge: A gauge length in the same unit: the side of a cube that is the window in its place.
        spacing: For an array, the voxel size along each axis.
    """
    call = Call(device, max_memory)
    inputs = _derivative(field, reference, spacing, remove_affine, smooth, gauge, None, call)
    return inputs.space.to_image(call.run(_core.jacobian, inputs, bool(log))[0])


def jacobian_by_label(
    field: Any,
    labels: Any,
    *,
    log: bool = False,
    remove_affine: Any = False,
    reference: Any = None,
    smooth: float = 0,
    gauge: float = 0,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Table:
    """A row for each label of a map on the fixed side, with the statistics of `jacobian`, which explains the rest."""
    call = Call(device, max_memory)
    return call.run(
        _core.jacobian, _derivative(field, reference, spacing, remove_affine, smooth, gauge, labels, call), bool(log)
    )[1]


@dataclasses.dataclass(frozen=True, eq=False)
class Strain:
    """Images on the field's grid, of the field's kind."""

    tensor: Any
    """Six channels: xx, xy, xz, yy, yz and zz along L, P and S; in nibabel, in NIfTI's order. An array's count along
    its own axes. In 2D there are three."""
    principal: Any
    """The three principal strains, the greatest first: as frames for files and nibabel, and otherwise as channels."""
    magnitude: Any
    """The root of the sum of their squares."""
    by_label: Table
    """Empty without labels. Its x is an array's last axis."""
    radial: Any = None
    """Away from the long axis. This and the rest are None without `myocardium`."""
    circumferential: Any = None
    longitudinal: Any = None
    axis: NDArray[np.float64] | None = None
    """Two rows: a point on the long axis, and its direction, in the coordinates of points of this kind of image."""


def strain(
    field: Any,
    *,
    tensor: Literal["green-lagrange", "small"] = "green-lagrange",
    labels: Any = None,
    myocardium: int | Sequence[int] = (),
    output: FilePath | None = None,
    remove_affine: Any = False,
    reference: Any = None,
    smooth: float = 0,
    gauge: float = 0,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Strain:
    """How the moving image's tissue is stretched against the fixed one's. `jacobian` explains the shared arguments.

    Args:
        tensor: Rotations disturb the small strain, but not that of Green and Lagrange.
        labels: A label map on the fixed side, for a table.
        myocardium: The label of the left ventricle's wall, or several, for the strains about its long axis.
        output: A .vti file that gets all maps, for ParaView.
    """
    if tensor not in ("green-lagrange", "small"):
        raise UsageError(f"tensor is '{tensor}', but must be green-lagrange or small")
    call = Call(device, max_memory)
    inputs = _derivative(field, reference, spacing, remove_affine, smooth, gauge, labels, call)
    wall = [operator.index(label) for label in np.ravel(myocardium)]
    entries, principal, magnitude, table, about, axis = call.run(_core.strain, inputs, tensor == "small", wall, output)
    space, entries = inputs.space, entries.but(quantity="tensor-lps")
    if space.ndim == 2:
        entries = entries.but(values=entries.values[..., [0, 1, 3]], tensor_rows="")
    if not space.has_header:
        principal = principal.but(values=principal.values.swapaxes(0, -1))
    maps = Strain(space.to_image(entries), space.to_image(principal), space.to_image(magnitude), table)
    if about is None or axis is None:
        return maps
    radial, around, along = (space.to_image(about.but(values=frame[np.newaxis])) for frame in about.values)
    own_axis = (axis @ space.world()[:3, :3])[:, space.axes()]
    return dataclasses.replace(maps, radial=radial, circumferential=around, longitudinal=along, axis=own_axis)


def stats(
    image: Any = None,
    *,
    labels: Any,
    percentiles: Sequence[float] = (5, 50, 95),
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Table:
    """A row for each label with its volume, and the image's mean, spread, range, integral and percentiles in it.

    Args:
        image: Such as a dose, in the labels' space; on any grid, unless it is an array. Each frame and channel has
            rows of its own. Missing values are left out.
        labels: A label map.
        percentiles: From 0 to 100.
        spacing: For arrays, the voxel size along each axis.
    """
    space = space_of(labels, "labels", spacing)
    regions = space.image(labels, "labels")
    values = None if image is None else space.on_grid(space.image(image, "image"), regions.grid, "labels")
    percents = [float(percent) for percent in real_array(percentiles, "percentiles").flat]
    return Call(device, max_memory).run(_core.stats, regions, values, percents)


def evaluate(
    field: Any = (),
    *,
    fixed: Any = None,
    moving: Any = None,
    fixed_points: Any = None,
    moving_points: Any = None,
    coordinates: _points.Coordinates | None = None,
    fixed_labels: Any = None,
    moving_labels: Any = None,
    inverse: Any = None,
    mask: Any = None,
    preset: str | None = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> dict[str, Any]:
    """Measures a registration, and gives what `voxflow evaluate --format json` does: `before`, `after` and `warnings`.

    It counts the field's folds, and adds each measure whose inputs are given.

    Args:
        field: As for `warp`. Without one, the inputs are compared as they lie.
        fixed, moving: For the similarity, and for points in voxel indices.
        fixed_points, moving_points, coordinates: Landmarks that pair up in their order, as for `warp_points`.
        fixed_labels, moving_labels: For Dice and the 95% Hausdorff distance. Neither is warped yet.
        inverse: A transform that should undo the field.
        mask: Where the Jacobian and the inverse are measured.
        preset: Measures the similarity as `register` does with this preset.
        spacing, moving_spacing: For arrays, the voxel sizes of the two sides.
    """
    for kind, first, second in [("points", fixed_points, moving_points), ("labels", fixed_labels, moving_labels)]:
        if (first is None) != (second is None):
            raise UsageError(f"fixed_{kind} and moving_{kind} go together")
    if fixed_points is None and moving is not None and fixed is None:
        raise UsageError("the similarity needs both fixed and moving")
    images = [image for image in (fixed, fixed_labels, mask) if image is not None]
    ndim = 2 if not is_path(fixed_points) and np.shape(fixed_points)[-1:] == (2,) else 3
    ndim = space_of(images[0], "fixed").ndim if images else ndim
    chain = _chains.chain_of(field, spacing, moving_spacing, [*images, fixed_points], ndim=ndim)
    here, there = chain.here, chain.there
    sides = _points.sides_of(chain, fixed, moving)
    volumes = points = labels = region = back = None
    if fixed is not None and moving is not None:
        volumes = (
            here.on_grid(here.volume(fixed, "fixed"), chain.fixed, "the field's grid"),
            there.on_grid(there.volume(moving, "moving"), chain.moving, "the image that was registered"),
        )
    if fixed_points is not None:
        points = (
            sides[0].points(fixed_points, "fixed_points", coordinates),
            sides[1].points(moving_points, "moving_points", coordinates),
        )
    if fixed_labels is not None:
        labels = (
            here.on_grid(here.image(fixed_labels, "fixed_labels"), sides[0].grid, "fixed"),
            there.on_grid(there.image(moving_labels, "moving_labels"), sides[1].grid, "moving"),
        )
    if mask is not None:
        region = here.on_grid(here.volume(mask, "mask"), sides[0].grid, "fixed")
        region = region.but(values=((region.values != 0) & np.isfinite(region.values)).astype(np.uint8), padding=None)
    if inverse is not None:
        back = _chains.chain_in(there, inverse, "inverse")
    grid = None if fixed is None else sides[0].grid
    text = Call(device, max_memory).run(_core.evaluate, chain, grid, volumes, points, labels, back, region, preset)
    figures: dict[str, Any] = json.loads(text)
    return figures


def _weights(weights: Sequence[float] | None, count: int, is_sum: bool) -> list[float]:
    values = np.ones(count) if weights is None else real_array(weights, "weights")
    if values.shape != (count,):
        raise UsageError(
            f"weights: its shape is {values.shape}, but it must have one number for each of {count} images"
        )
    if not np.all(abs(values) <= 1e12) or not (is_sum or (values.min() >= 0 and values.max() >= 1e-12)):
        raise UsageError("weights must be at most 1e12 in size; without sum=True, none negative and not all zero")
    return [float(value) for value in values]


def _checked_atlases(atlases: Sequence[Any], fuse: Any, count: int, sums_or_resamples: bool) -> list[Any]:
    if is_path(atlases) or world_space_of(atlases, "atlases"):
        raise UsageError("atlases must be a list of images")
    listed = list(atlases)
    if len(listed) != (0 if fuse is None else count):
        raise UsageError(f"fuse and atlases go together, with one atlas for each of the {count} label maps")
    if fuse is not None and sums_or_resamples:
        raise UsageError("fuse goes with neither sum nor reference")
    return listed


def average(
    images: Sequence[Any],
    *,
    weights: Sequence[float] | None = None,
    sum: bool = False,
    vote: bool = False,
    fuse: Any = None,
    atlases: Sequence[Any] = (),
    reference: Any = None,
    spacing: Spacing = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
) -> Any:
    """The weighted mean of images or of fields, voxel by voxel, of the first one's kind. NaN and padding are left out.

    Args:
        images: On one grid, unless there is a reference. For results of `register`, it gives a `Transform`.
        weights: One for each; 1 by default.
        sum: Does not divide by the sum of the weights, which may then be negative.
        vote: Takes the label with the most weight.
        fuse: The image to be labelled. It asks for a vote in which each label map counts more where its atlas looks
            like this image.
        atlases: For that, the image of each label map. Both are warped to `fuse` already.
        reference: An image whose grid all are resampled to.
        spacing: For arrays, the voxel size along each axis.
    """
    if is_path(images) or world_space_of(images, "images") or len(images := list(images)) == 0:
        raise UsageError("images must be a list of one or more images")
    atlases = _checked_atlases(atlases, fuse, len(images), sum or reference is not None)
    vote = vote or fuse is not None
    if sum and vote:
        raise UsageError("give either sum or vote")
    numbers, first = _weights(weights, len(images), sum), images[0]
    is_result = isinstance(first, _results.Transform)
    inputs = list(images)
    if is_result:
        space = _chains.chain_of(first, spacing).here
        chains = [_chains.chain_in(space, image, f"images[{at}]") for at, image in enumerate(images)]
        inputs = [_one_field(chain, Call(device, max_memory)) for chain in chains]
    elif all(map(is_path, images)):
        space = space_of(first, "images[0]", spacing)  # They are read one at a time.
    else:
        is_4d = world_space_of(first, "images[0]") is None and real_array(first, "images[0]").ndim == 4
        space = ArraySpace(3, spacing, first) if is_4d else space_of(first, "images[0]", spacing)
        inputs = [space.image(image, f"images[{at}]") for at, image in enumerate(images)]
        if not vote and any(map(_core.holds_vectors, inputs)):
            inputs = [space.field(image, f"images[{at}]") for at, image in enumerate(images)]
    grid = None if reference is None else space.grid(reference, "reference")
    target = None if fuse is None else space.volume(fuse, "fuse")
    if not (space.has_geometry and all(map(is_path, atlases))):
        atlases = [space.volume(atlas, f"atlases[{at}]") for at, atlas in enumerate(atlases)]
    mean = Call(device, max_memory).run(_core.average, inputs, numbers, bool(sum), bool(vote), grid, target, atlases)
    if is_result:
        return _results.Transform(space.to_field(mean), first.spacing, first.spacing)
    return space.to_field(mean) if _core.holds_vectors(mean) else space.to_image(mean)
