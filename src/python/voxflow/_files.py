"""read, save, read_transform and convert."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _chains, _core, _results
from ._calls import Call
from ._core import UsageError
from ._image import Image
from ._kinds import FileSpace
from ._placed import FilePath, Grid, Placed, is_path, real_array
from ._spaces import Space, Spacing, space_of


def file_spacing(spacing: Sequence[float] | None, name: str) -> list[float] | None:
    if spacing is None:
        return None
    lengths = real_array(spacing, name)
    if lengths.shape != (3,) or not all(0 < length < 1e12 for length in lengths):
        raise UsageError(f"{name} is {spacing}, but must be three positive numbers: along x, y and z")
    return [float(length) for length in lengths]


def read(path: FilePath, *, uid: str = "", spacing: Sequence[float] | None = None) -> Image:
    """Reads any file or folder of slices that the program reads. Calls take a path too, unless it needs these options.

    Args:
        uid: Chooses among the series in a DICOM folder.
        spacing: Along x, y and z in millimetres, for TIFF and for files that state none.
    """
    return Image(Call().run(_core.read_image, path, uid, file_spacing(spacing, "spacing"), False))


def save(image: Any, path: FilePath, *, spacing: Spacing = None) -> None:
    """Writes an image of any kind, in the format that the name's ending says. For a field, see `convert`.

    Args:
        spacing: For an array, the voxel size along each axis. Its last axis becomes x.
    """
    Call().run(_core.write_image, space_of(image, "image", spacing).image(image, "image"), path)


def _side(image: Any, name: str, space: Space, known: Grid | None = None) -> Grid | None:
    return known if image is None else space.grid(image, name)


def read_transform(path: FilePath, convention: str | None = None, *, fixed: Any = None, moving: Any = None) -> Any:
    """Reads another program's field as a `Transform`, or its linear transform as a 4×4 matrix in LPS.

    Args:
        convention: As for `voxflow convert --from`; needed unless the file's header states it.
        fixed, moving: The two images, for a convention that counts their voxels. A B-spline becomes a field on the
            grid of `fixed`.
    """
    space = FileSpace()
    grids = _side(fixed, "fixed", space), _side(moving, "moving", space)
    step = Call().run(_core.read_transform, path, convention, *grids)
    if not isinstance(step, Placed):
        return step
    return _results.Transform(Image(step), None, None, _moving=grids[1])


def convert(
    field: Any,
    output: FilePath,
    *,
    to: str = "itk",
    from_: str | None = None,
    fixed: Any = None,
    moving: Any = None,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
) -> None:
    """Writes a field or a linear transform in any program's convention, as `voxflow convert` does.

    Args:
        field: As for `warp`.
        to: Such as itk, slicer, fsl-relative, niftyreg-displacement, transformix or voxels-czyx.
        from_: The convention of a file whose header does not state it.
        fixed, moving: The two images, for a convention that counts their voxels. A `Registration` knows them.
        spacing, moving_spacing: For arrays, the voxel sizes of the two sides.
    """
    if is_path(field):
        space = space_of(field, "field", spacing)
        grids = _side(fixed, "fixed", space), _side(moving, "moving", space)
        return Call().run(_core.convert_file, field, output, from_, to, *grids)
    if from_ is not None:
        raise UsageError("from_ is for a path; a field in memory is in the convention of its kind")
    chain = _chains.chain_of(field, spacing, moving_spacing, [fixed, moving])
    grids = _side(fixed, "fixed", chain.here, chain.fixed), _side(moving, "moving", chain.there, chain.moving)
    alignment = field._alignment if isinstance(field, _results.Transform) else None
    return Call().run(_core.write_transform, _chains.as_one(chain, grids[0], Call()), alignment, output, to, *grids)
