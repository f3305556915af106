"""Between the two kinds of image, in 2D or 3D, and the one layout of the compiled module."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._core import DataError, UsageError

Spacing = float | Sequence[float] | NDArray[Any] | None


class Placed(NamedTuple):
    """See _core.pyi."""

    name: str
    spacing: list[float]
    origin: list[float]
    direction: list[float]
    values: NDArray[Any]


def is_itk_image(image: object) -> bool:
    """Whoever has such an image has imported SimpleITK."""
    return isinstance(image, getattr(sys.modules.get("SimpleITK"), "Image", ()))


def real_array(image: object, name: str) -> NDArray[Any]:
    """In a type that the compiled module knows, and with NaN where a masked array is masked."""
    values = np.asarray(image)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, but is of type {type(image).__name__} with {values.dtype}")
    stand_ins = {"?": np.uint8, "e": np.float32, "g": np.float64}
    known_type = stand_ins.get(values.dtype.char, values.dtype.newbyteorder("="))
    try:
        with np.errstate(over="raise", under="raise"):
            values = values.astype(known_type, copy=False)
    except FloatingPointError:
        raise DataError(f"{name}: it has values beyond the range of 64-bit floats") from None
    if not (isinstance(image, np.ma.MaskedArray) and image.mask.any()):
        return values
    if values.dtype.kind in "iu" and np.any(abs(values[~image.mask].astype(np.float64)) >= 2**53):
        raise DataError(f"{name}: a masked array becomes floats, which would round its integers; use its filled()")
    return np.where(image.mask, np.nan, values)


def in_own_type(values: NDArray[Any], dtype: np.dtype[Any], fill: float | None) -> NDArray[Any]:
    """Back from the stand-in that the compiled module had for such types as bool and float16."""
    is_half = dtype.char == "e"
    most = float(np.finfo(np.float16).max)
    if fill is not None and (fill not in (0, 1) if dtype.kind == "b" else is_half and most < abs(fill) < np.inf):
        raise UsageError(f"the fill value {fill:g} is no {dtype.name}; choose another, or as_float=True")
    # A spline may overshoot.
    held = np.where(np.isinf(values), values, values.clip(-most, most)) if is_half else values
    return held.astype(dtype, copy=False)


def _placed(name: str, spacing: Sequence[float], origin: Sequence[float], direction: Any, values: Any) -> Placed:
    """A 2D image becomes a single slice."""
    ndim = len(spacing)
    if values.size == 0:
        raise DataError(f"{name}: it has no voxels")
    axes = np.eye(3)
    axes[:ndim, :ndim] = np.reshape(direction, (ndim, ndim))
    values = np.require(values, requirements=["C", "A"])
    return Placed(name, [*spacing, min(spacing)][:3], [*origin, 0.0][:3], axes.ravel().tolist(), values)


def _as_slices(values: NDArray[Any], ndim: int) -> NDArray[Any]:
    """[z, y, x, channel], from values that may lack the first and the last."""
    values = values[..., np.newaxis] if values.ndim == ndim else values
    return values[np.newaxis] if ndim == 2 else values


def _as_components(vectors: NDArray[Any]) -> NDArray[Any]:
    """[component, z, y, x], from two or three components along x, y and z."""
    return np.concatenate([vectors, np.zeros_like(vectors[:1])])[:, np.newaxis] if len(vectors) == 2 else vectors


class Space(ABC):
    """Takes in and hands out the images and fields of one kind and number of dimensions."""

    ndim: int
    has_geometry = False

    @abstractmethod
    def image(self, image: Any, name: str) -> Placed: ...

    @abstractmethod
    def field(self, field: Any, name: str) -> Placed: ...

    @abstractmethod
    def to_image(self, values: NDArray[Any], grid: Placed, like: Any = None) -> Any:
        """With an axis for channels if `like` has one."""

    @abstractmethod
    def to_field(self, components: NDArray[Any], grid: Placed) -> Any: ...

    def volume(self, image: Any, name: str) -> Placed:
        placed = self.image(image, name)
        if placed.values.shape[-1] != 1:
            raise DataError(f"{name}: it must be {self.ndim}D, with one value for each voxel")
        return placed

    def _without_slices(self, values: NDArray[Any], has_channels: bool) -> NDArray[Any]:
        values = values if has_channels else values[..., 0]
        return values[0] if self.ndim == 2 else values


class ArraySpace(Space):
    """The last axis is x, and the first voxel lies at the origin."""

    def __init__(self, ndim: int, spacing: Spacing) -> None:
        lengths = np.asarray(1.0 if spacing is None else spacing, dtype=float)
        if lengths.shape not in ((), (ndim,)) or not np.all((lengths > 0) & np.isfinite(lengths)):
            raise UsageError(f"a spacing is {spacing}, but must be one positive number or {ndim}")
        self.ndim = ndim
        self._geometry = (np.broadcast_to(lengths, ndim)[::-1].tolist(), [0.0] * ndim, np.eye(ndim))

    def image(self, image: Any, name: str) -> Placed:
        values = self._array(image, name)
        if values.ndim not in (self.ndim, self.ndim + 1):
            raise DataError(f"{name}: it has {values.ndim} dimensions, but must have {self.ndim}")
        return _placed(name, *self._geometry, _as_slices(values, self.ndim))

    def field(self, field: Any, name: str) -> Placed:
        vectors = self._array(field, name)
        if vectors.ndim != self.ndim + 1 or len(vectors) != self.ndim:
            raise DataError(f"{name}: its shape is {vectors.shape}, but a field's is (2, M, N) or (3, M, N, P)")
        return _placed(name, *self._geometry, _as_components(vectors[::-1]))

    def to_image(self, values: NDArray[Any], grid: Placed, like: Any = None) -> Any:
        return self._without_slices(values, np.ndim(like) > self.ndim)

    def to_field(self, components: NDArray[Any], grid: Placed) -> Any:
        return np.ascontiguousarray(components[::-1] if self.ndim == 3 else components[1::-1, 0])

    @staticmethod
    def _array(image: Any, name: str) -> NDArray[Any]:
        if is_itk_image(image):
            raise TypeError(f"{name} is a SimpleITK image among arrays, which have no place in its world")
        return real_array(image, name)


@dataclass
class ItkSpace(Space):
    ndim: int
    has_geometry = True

    def image(self, image: Any, name: str) -> Placed:
        return self._with_geometry(image, name, _as_slices(self._array(image, name), self.ndim))

    def field(self, field: Any, name: str) -> Placed:
        vectors = self._array(field, name)
        if field.GetNumberOfComponentsPerPixel() != self.ndim:
            raise DataError(f"{name}: a field in {self.ndim}D must have {self.ndim} components")
        return self._with_geometry(field, name, _as_components(np.moveaxis(vectors, -1, 0)))

    def to_image(self, values: NDArray[Any], grid: Placed, like: Any = None) -> Any:
        import SimpleITK as sitk

        is_vector = values.shape[-1] > 1
        image = sitk.GetImageFromArray(self._without_slices(values, is_vector), isVector=is_vector)
        image.SetSpacing(grid.spacing[: self.ndim])
        image.SetOrigin(grid.origin[: self.ndim])
        image.SetDirection(np.reshape(grid.direction, (3, 3))[: self.ndim, : self.ndim].ravel().tolist())
        return image

    def to_field(self, components: NDArray[Any], grid: Placed) -> Any:
        # DisplacementFieldTransform takes only doubles.
        return self.to_image(np.moveaxis(components[: self.ndim], 0, -1).astype(np.float64, order="C"), grid)

    def _array(self, image: Any, name: str) -> NDArray[Any]:
        import SimpleITK as sitk

        if not is_itk_image(image):
            raise TypeError(f"{name} must be a SimpleITK image too, but is of type {type(image).__name__}")
        if image.GetDimension() != self.ndim:
            raise DataError(f"{name}: it has {image.GetDimension()} dimensions, but must have {self.ndim}")
        return real_array(sitk.GetArrayViewFromImage(image), name)

    @staticmethod
    def _with_geometry(image: Any, name: str, values: NDArray[Any]) -> Placed:
        return _placed(name, image.GetSpacing(), image.GetOrigin(), image.GetDirection(), values)


def spaces_of(first: Any, name: str, spacings: Sequence[Spacing], is_field: bool = False) -> list[Space]:
    """One for each spacing, all of the kind and dimensions of `first`."""
    is_itk = is_itk_image(first)
    ndim = first.GetDimension() if is_itk else real_array(first, name).ndim - is_field
    if ndim not in (2, 3):
        raise DataError(f"{name}: it has {ndim} dimensions{' beside its components' * is_field}, but must have 2 or 3")
    if not is_itk:
        return [ArraySpace(ndim, spacing) for spacing in spacings]
    if any(spacing is not None for spacing in spacings):
        raise UsageError("spacing is for arrays; a SimpleITK image has its own")
    return [ItkSpace(ndim) for _ in spacings]
