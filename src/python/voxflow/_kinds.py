"""The kinds of image that have a place in the world: files, SimpleITK, ANTsPy and nibabel."""

from __future__ import annotations

import dataclasses
import os
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Call
from ._core import DataError
from ._image import Image
from ._placed import FilePath, Grid, Placed, is_instance, is_path, real_array
from ._spaces import Space, with_all_axes


def from_file(grid: Grid, path: FilePath) -> Grid:
    return dataclasses.replace(grid, file=str(Path(path).absolute()))


def read_volumes(path: FilePath, channel: str | None) -> list[Placed]:
    """One for each channel that a registration compares."""
    call = Call()
    volumes = call.run(_core.read_volumes, path, channel)
    return [volume.but(grid=from_file(volume.grid, path), warnings=call.warnings) for volume in volumes]


class FileSpace(Space, is_kind=True):
    has_header = True
    coordinates = None  # Programs disagree.

    def __str__(self) -> str:
        return "a path or a voxflow.Image"

    @staticmethod
    def dimensions_of(image: Any) -> int | None:
        return 3 if is_path(image) or isinstance(image, Image) else None

    def _image(self, image: Any, name: str) -> Placed:
        if isinstance(image, Image):
            return image._placed.but(name=name)
        return Call().run(_core.read_image, image, "", None, False)

    def _volume(self, image: Any, name: str) -> Placed:
        if isinstance(image, Image):
            return super()._volume(image, name)
        first, *others = read_volumes(image, None)
        if others:
            raise DataError(f"{os.fspath(image)}: has {1 + len(others)} channels, but {name} must have one")
        return first

    def _field(self, field: Any, name: str) -> Placed:
        if not isinstance(field, Image):
            return Call().run(_core.read_field, field)
        placed = super()._field(field, name)
        if placed.quantity != "vector-lps" or not np.array_equal(placed.measurement_frame, np.eye(3).ravel()):
            raise DataError(f"{name}: it is not marked as a field in LPS; give its path, or use voxflow.read_transform")
        return placed

    def _grid(self, image: Any, name: str) -> Grid:
        if isinstance(image, Image):
            return image._placed.grid
        return from_file(Call().run(_core.read_grid, image, False), image)

    def to_image(self, placed: Placed) -> Any:
        return Image(placed)


class _ItkLikeSpace(Space):
    """A fourth axis is time."""

    @abstractmethod
    def _parts(self, image: Any) -> tuple[NDArray[Any], Sequence[float], Sequence[float], Any]:
        """The values, with x last but for any channels; and the spacing, origin and direction."""

    @abstractmethod
    def _built(self, values: NDArray[Any], spacing: list[float], origin: list[float], direction: NDArray[Any]) -> Any:
        """The reverse."""

    def _image(self, image: Any, name: str) -> Placed:
        values, spacing, origin, direction = self._parts(image)
        count, ndim = len(spacing), self.ndim
        whole = with_all_axes(real_array(values, name), ndim, count == 4, values.ndim > count)
        axes = np.reshape(direction, (count, count))[:ndim, :ndim]
        grid = Grid.of(whole.shape[3:0:-1][:ndim], spacing[:ndim], origin[:ndim], axes)
        return Placed(name, grid, whole, time_step=spacing[3] if count == 4 else 1.0)

    def to_image(self, placed: Placed) -> Any:
        grid, count = placed.grid, self.ndim + (placed.frames > 1)
        direction = np.eye(4)
        direction[:3, :3] = np.reshape(grid.direction, (3, 3))
        spacing, origin = [*grid.spacing, placed.time_step or 1.0], [*grid.origin, 0.0]
        return self._built(self._own_axes(placed), spacing[:count], origin[:count], direction[:count, :count])


class ItkSpace(_ItkLikeSpace, is_kind=True):
    def __str__(self) -> str:
        return "a SimpleITK image"

    @staticmethod
    def dimensions_of(image: Any) -> int | None:
        return image.GetDimension() if is_instance(image, "SimpleITK", "Image") else None

    def _parts(self, image: Any) -> tuple[NDArray[Any], Sequence[float], Sequence[float], Any]:
        import SimpleITK as sitk

        return sitk.GetArrayViewFromImage(image), image.GetSpacing(), image.GetOrigin(), image.GetDirection()

    def _built(self, values: NDArray[Any], spacing: list[float], origin: list[float], direction: NDArray[Any]) -> Any:
        import SimpleITK as sitk

        image = sitk.GetImageFromArray(values, isVector=values.ndim > len(spacing))
        image.SetSpacing(spacing)
        image.SetOrigin(origin)
        image.SetDirection(direction.ravel().tolist())
        return image

    def to_field(self, placed: Placed) -> Any:
        # DisplacementFieldTransform takes only doubles.
        return super().to_field(placed.but(values=placed.values.astype(np.float64, order="C")))


class AntsSpace(_ItkLikeSpace, is_kind=True):
    def __str__(self) -> str:
        return "an ANTsPy image"

    @staticmethod
    def dimensions_of(image: Any) -> int | None:
        return image.dimension if is_instance(image, "ants.core.ants_image", "ANTsImage") else None

    def _parts(self, image: Any) -> tuple[NDArray[Any], Sequence[float], Sequence[float], Any]:
        # A view does not keep its image alive.
        channels = image.rgb_to_vector() if image.is_rgb else image
        values = channels.view().T.copy() if image.is_rgb else image.view().T
        return values, image.spacing, image.origin, image.direction

    def _built(self, values: NDArray[Any], spacing: list[float], origin: list[float], direction: NDArray[Any]) -> Any:
        import ants

        count = len(spacing)
        values = values.transpose(*reversed(range(count)), *range(count, values.ndim))
        return ants.from_numpy(values, origin, spacing, direction, has_components=values.ndim > count)


class NibabelSpace(Space, is_kind=True):
    has_header = True
    coordinates = "ras"

    def __str__(self) -> str:
        return "a nibabel image"

    @staticmethod
    def dimensions_of(image: Any) -> int | None:
        return 3 if is_instance(image, "nibabel.spatialimages", "SpatialImage") else None

    @staticmethod
    def _intent(image: Any) -> tuple[int, str, float]:
        header = image.header
        if not hasattr(header, "get_intent"):
            return 0, "", 0.0
        return int(header["intent_code"]), header.get_intent()[2], float(header["intent_p1"])

    @staticmethod
    def _units(image: Any) -> tuple[float, float]:
        """In millimetres and in seconds."""
        length, time = image.header.get_xyzt_units() if hasattr(image.header, "get_xyzt_units") else ("mm", "sec")
        return {"meter": 1e3, "micron": 1e-3}.get(length, 1), {"msec": 1e-3, "usec": 1e-6}.get(time, 1)

    def _grid(self, image: Any, name: str) -> Grid:
        if image.affine is None or not 2 <= len(image.shape) <= 5:
            raise DataError(f"{name}: it must have an affine and 2 to 5 axes; its shape is {image.shape}")
        to_lps = self._units(image)[0] * (self.world() @ image.affine)[:3]
        spacing = np.linalg.norm(to_lps[:, :3], axis=0)
        if not np.all(spacing > 0):
            raise DataError(f"{name}: its affine has an axis of no length")
        grid = Grid.of(
            [*map(int, image.shape), 1][:3], spacing.tolist(), to_lps[:, 3].tolist(), to_lps[:, :3] / spacing
        )
        if not hasattr(image.header, "get_sform"):
            return grid
        codes = int(image.header["sform_code"]), int(image.header["qform_code"])
        # A result's two forms are the same, so they name one world.
        code = codes[0] or codes[1] or 1
        return dataclasses.replace(grid, form_codes=(code, code if codes[1] else 0))

    def _image(self, image: Any, name: str) -> Placed:
        grid, values = self._grid(image, name), real_array(image.dataobj, name)
        whole = np.expand_dims(values, tuple(range(values.ndim, 5))).transpose(3, 2, 1, 0, 4)
        step = float(image.header.get_zooms()[3]) * self._units(image)[1] if values.ndim > 3 else 1.0
        placed = Placed(name, grid, whole, time_step=step)
        quantity, is_lower, has_no_frames = _core.nifti_meaning(placed, self._intent(image))
        values = placed.values.swapaxes(0, -1) if has_no_frames else placed.values
        return placed.but(values=values, quantity=quantity, tensor_rows="lower" if is_lower else "")

    def _field(self, field: Any, name: str) -> Placed:
        if field.shape[3:] != (1, 3):
            raise DataError(f"{name}: its shape is {field.shape}, but that of a field in NIfTI is (X, Y, Z, 1, 3)")
        return Call().run(_core.field_of_nifti, self._image(field, name), self._intent(field))

    def to_image(self, placed: Placed) -> Any:
        import nibabel

        code, intent_name, parameter = _core.nifti_intent(placed)
        values = placed.with_rows("lower").values.transpose(3, 2, 1, 0, 4)
        values = values if placed.channels > 1 else values[..., 0] if placed.frames > 1 else values[..., 0, 0]
        affine = self.world() @ placed.grid.index_to_world()
        image = nibabel.Nifti1Image(values, affine, dtype=values.dtype)
        header = image.header
        header["sform_code"], header["qform_code"] = placed.grid.form_codes
        header["intent_code"], header["intent_name"], header["intent_p1"] = code, intent_name, parameter
        header["pixdim"][4] = placed.time_step
        header.set_xyzt_units("mm", "sec")
        return image
