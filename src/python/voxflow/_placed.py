"""Images and points in the one form that the compiled module takes and gives. It reads and builds these classes."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._core import DataError, UsageError

FilePath = str | os.PathLike[str]
Matrix = NDArray[np.float64]
"""4×4, from fixed to moving points in LPS."""

_IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_instance(value: object, module: str, name: str) -> bool:
    """Imports nothing: whoever has such a value has imported its library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


@dataclasses.dataclass(frozen=True)
class Grid:
    """As in ITK: along x, y and z, in LPS millimetres."""

    size: Sequence[int]
    spacing: Sequence[float]
    origin: Sequence[float]
    direction: Sequence[float]
    form_codes: Sequence[int] = (1, 1)
    """NIfTI's names for its world."""
    file: str = ""
    """Its source, if that was given as a path. The file's own voxels may be sheared, and FSL counts by its header."""

    @staticmethod
    def of(size: Sequence[int], spacing: Sequence[float], origin: Sequence[float], direction: Any) -> Grid:
        """From two or three axes. A 2D image becomes a single slice."""
        ndim = len(size)
        axes = np.eye(3)
        axes[:ndim, :ndim] = np.reshape(direction, (ndim, ndim))
        return Grid([*size, 1][:3], [*spacing, min(spacing)][:3], [*origin, 0.0][:3], axes.ravel().tolist())

    def index_to_world(self) -> Matrix:
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([np.reshape(self.direction, (3, 3)) * self.spacing, self.origin])
        return matrix


@dataclasses.dataclass
class Placed:
    name: str
    """For messages."""
    grid: Grid
    values: NDArray[Any]
    """Indexed [frame, z, y, x, channel]. In memory, the channels are either the fastest or the slowest."""
    quantity: str = ""
    tensor_rows: Literal["", "upper", "lower"] = ""
    measurement_frame: Sequence[float] = _IDENTITY
    time_step: float = 1.0
    padding: float | None = None
    warnings: Sequence[str] = ()
    """Those that reading it gave."""

    def __post_init__(self) -> None:
        if self.values.size == 0:
            raise DataError(f"{self.name}: it has no voxels")
        if not (self.values.flags.aligned and np.moveaxis(self.values, -1, 0).flags.c_contiguous):
            self.values = np.require(self.values, requirements=["C", "A"])

    @property
    def frames(self) -> int:
        return len(self.values)

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])

    def but(self, **changes: Any) -> Placed:
        return dataclasses.replace(self, **changes)

    def with_rows(self, rows: Literal["upper", "lower"]) -> Placed:
        """With that triangle of a symmetric tensor, if it holds one."""
        if self.tensor_rows in ("", rows):
            return self
        return self.but(values=self.values[..., [0, 1, 3, 2, 4, 5]], tensor_rows=rows)


@dataclasses.dataclass(frozen=True)
class Points:
    name: str
    values: NDArray[np.float64] | None
    """A row for each point, in LPS. Without them, the name is that of a file."""
    coordinates: str | None = None
    grid: Grid | None = None
    """What a file's voxel indices refer to."""


def as_numpy(image: Any, name: str) -> NDArray[Any]:
    """On the host, and in its own type if NumPy has that. A masked array keeps its mask."""
    if is_instance(image, "torch", "Tensor"):
        # To detach it here would silently drop a term of the caller's loss.
        if image.requires_grad:
            raise TypeError(f"{name} requires a gradient, but none passes through voxflow; give its detach()")
        image = image.cpu().float() if image.dtype == sys.modules["torch"].bfloat16 else image.cpu()
    try:
        return image if isinstance(image, np.ma.MaskedArray) else np.asarray(image)
    except ValueError as error:
        raise DataError(f"{name}: it is not one array: {error}") from None


def real_array(image: object, name: str) -> NDArray[Any]:
    """In a type that the compiled module knows, and with NaN where a masked array is masked."""
    values = np.asarray(as_numpy(image, name))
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
