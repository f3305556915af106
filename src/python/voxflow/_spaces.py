"""Between each kind of image, in 2D or 3D, and the one form of the compiled module."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._core import DataError, UsageError
from ._placed import Grid, Matrix, Placed, is_instance, real_array

Spacing = float | Sequence[float] | NDArray[Any] | None


def with_all_axes(values: NDArray[Any], ndim: int, has_frames: bool, has_channels: bool) -> NDArray[Any]:
    """[frame, z, y, x, channel], from values that may lack the first, the second and the last."""
    return np.expand_dims(
        values, [axis for axis, has in [(0, has_frames), (1, ndim == 3), (4, has_channels)] if not has]
    )


class Space(ABC):
    """Takes in and hands out the images and fields of one kind and number of dimensions.

    Its public methods also take the other kinds that share its world.
    """

    kinds: ClassVar[list[type[Space]]] = []
    """Those that have a place in the world."""
    has_geometry: ClassVar[bool] = True
    has_header: ClassVar[bool] = False
    """Whether it can say what its channels are. Such an image is always 3D, as a file is."""
    coordinates: ClassVar[str | None] = "lps"
    """Those of its users' points and matrices."""

    def __init__(self, ndim: int = 3) -> None:
        self.ndim = ndim

    def __init_subclass__(cls, is_kind: bool = False) -> None:
        if is_kind:
            Space.kinds.append(cls)

    @staticmethod
    def dimensions_of(image: Any) -> int | None:
        """None unless the image is of this kind."""
        return None

    @abstractmethod
    def _image(self, image: Any, name: str) -> Placed: ...

    @abstractmethod
    def to_image(self, placed: Placed) -> Any: ...

    def of(self, image: Any, name: str) -> Space:
        """The space of another argument of the same call."""
        space = world_space_of(image, name)
        if space is None:
            raise TypeError(
                f"{name} must be a SimpleITK image, a nibabel or ANTsPy image or a path, as the other arguments have a "
                f"place in the world, but is of type {type(image).__name__}"
            )
        if space.ndim != self.ndim and not (space.has_header or self.has_header):
            raise DataError(f"{name}: it has {space.ndim} dimensions, but must have {self.ndim}")
        return space

    def image(self, image: Any, name: str) -> Placed:
        return self.of(image, name)._image(image, name)

    def volume(self, image: Any, name: str) -> Placed:
        return self.of(image, name)._volume(image, name)

    def field(self, field: Any, name: str) -> Placed:
        """With three components."""
        placed = self.of(field, name)._field(field, name)
        if placed.channels == 3:
            return placed
        return placed.but(values=np.concatenate([placed.values, np.zeros_like(placed.values[..., :1])], -1))

    def grid(self, image: Any, name: str) -> Grid:
        return self.of(image, name)._grid(image, name)

    def on_grid(self, placed: Placed, grid: Grid | None, whose: str) -> Placed:
        """Only an image with geometry can say that it lies on another grid."""
        if not self.has_geometry and grid is not None and list(placed.grid.size) != list(grid.size):
            shapes = self.shape_of(placed.grid), self.shape_of(grid)
            raise DataError(f"{placed.name}: its shape is {shapes[0]}, but must be that of {whose}, {shapes[1]}")
        return placed

    def shape_of(self, grid: Grid) -> tuple[int, ...]:
        return tuple(grid.size[: self.ndim][::-1])

    def to_field(self, placed: Placed) -> Any:
        return self.to_image(placed.but(values=placed.values[..., : self.ndim]))

    def axes(self) -> list[int]:
        """Which of x, y and z each of the user's coordinates counts along."""
        return list(range(self.ndim))

    def world(self) -> Matrix:
        """From the user's coordinates to LPS, and back."""
        return np.diag([-1.0, -1, 1, 1]) if self.coordinates == "ras" else np.eye(4)

    def _volume(self, image: Any, name: str) -> Placed:
        placed = self._image(image, name)
        if placed.channels != 1 or placed.frames != 1:
            raise DataError(
                f"{name}: it must be {self.ndim}D, with one value for each voxel, but has {placed.frames} frame(s) of "
                f"{placed.channels} channel(s) on a grid of {self.shape_of(placed.grid)}"
            )
        return placed

    def _field(self, field: Any, name: str) -> Placed:
        placed = self._image(field, name)
        if placed.channels != self.ndim or placed.frames != 1:
            raise DataError(
                f"{name}: a field in {self.ndim}D must have {self.ndim} components, but this has {placed.frames} "
                f"frame(s) of {placed.channels}"
            )
        return placed

    def _grid(self, image: Any, name: str) -> Grid:
        return self._image(image, name).grid

    def _own_axes(self, placed: Placed) -> NDArray[Any]:
        """The reverse of `with_all_axes`."""
        if self.ndim == 2 and (placed.grid.size[2] > 1 or abs(placed.grid.direction[8]) < 1 - 1e-6):
            raise DataError("the image is 2D, but the grid of the result is not one slice in the plane of x and y")
        values = placed.with_rows("upper").values
        return values.squeeze(
            tuple(axis for axis in ((0, 1, 4) if self.ndim == 2 else (0, 4)) if values.shape[axis] == 1)
        )


class ArraySpace(Space):
    """The last axis is x, and the first voxel lies at the origin."""

    has_geometry = False
    coordinates = None

    def __init__(self, ndim: int, spacing: Spacing, like: Any = None) -> None:
        super().__init__(ndim)
        lengths = real_array(1.0 if spacing is None else spacing, "a spacing").astype(float)
        if lengths.shape not in ((), (ndim,)) or not np.all((lengths > 0) & np.isfinite(lengths)):
            raise UsageError(f"a spacing is {spacing}, but must be one positive number or {ndim}")
        self._lengths = np.broadcast_to(lengths, ndim)
        self._like = like

    def of(self, image: Any, name: str) -> Space:
        if (space := world_space_of(image, name)) is not None:
            raise TypeError(f"{name} is {space} among arrays, which have no place in its world")
        return ArraySpace(self.ndim, self._lengths, image)

    def grid_of(self, shape: Sequence[int]) -> Grid:
        return Grid.of(shape[::-1], self._lengths[::-1].tolist(), [0.0] * self.ndim, np.eye(self.ndim))

    def axes(self) -> list[int]:
        return list(reversed(range(self.ndim)))

    def _image(self, image: Any, name: str) -> Placed:
        values = real_array(image, name)
        if values.ndim not in (self.ndim, self.ndim + 1):
            raise DataError(
                f"{name}: it has {values.ndim} dimensions, but must have {self.ndim}; its shape is {values.shape}"
            )
        whole = with_all_axes(values, self.ndim, False, values.ndim > self.ndim)
        return Placed(name, self.grid_of(values.shape[: self.ndim]), whole, "scalars")

    def _field(self, field: Any, name: str) -> Placed:
        vectors = real_array(field, name)
        if vectors.ndim != self.ndim + 1 or len(vectors) != self.ndim:
            raise DataError(f"{name}: its shape is {vectors.shape}, but a field's is (2, M, N) or (3, M, N, P)")
        return self._image(np.moveaxis(np.ascontiguousarray(vectors[::-1]), 0, -1), name).but(quantity="vector-lps")

    def directed(self, placed: Placed, quantity: str) -> Placed:
        """From components along the array's axes to those along x, y and z, or back."""
        counts = {"vector": [self.ndim], "tensor": [3] if self.ndim == 2 else [6, 9]}[quantity[:6]]
        if placed.channels not in counts:
            allowed = " or ".join(map(str, counts))
            raise DataError(f"{placed.name}: it has {placed.channels} channel(s), but {quantity} needs {allowed}")
        order = [5, 4, 2, 3, 1, 0] if placed.channels == 6 else slice(None, None, -1)
        return placed.but(values=placed.values[..., order], quantity=quantity)

    def to_numpy(self, placed: Placed) -> NDArray[Any]:
        is_directed = placed.quantity.startswith(("vector", "tensor"))
        return self._own_axes(self.directed(placed, placed.quantity) if is_directed else placed)

    def to_own_kind(self, values: NDArray[Any]) -> Any:
        """An array of another library, if that offers a way back."""
        if is_instance(self._like, "torch", "Tensor"):
            return sys.modules["torch"].from_numpy(np.ascontiguousarray(values)).to(self._like.device)
        namespace = getattr(self._like, "__array_namespace__", None)
        return values if namespace is None else namespace().asarray(values)

    def to_image(self, placed: Placed) -> Any:
        return self.to_own_kind(self.to_numpy(placed))

    def to_field(self, placed: Placed) -> Any:
        components = np.moveaxis(placed.values[0], -1, 0)
        return self.to_own_kind(np.ascontiguousarray(components[::-1] if self.ndim == 3 else components[1::-1, 0]))


def world_space_of(image: Any, name: str) -> Space | None:
    """None for an array."""
    for kind in Space.kinds:
        if (ndim := kind.dimensions_of(image)) is not None:
            if ndim not in (2, 3, 4):
                raise DataError(f"{name}: it has {ndim} dimensions, but must have 2 or 3, and perhaps frames")
            return kind(min(ndim, 3))
    return None


def respaced(space: Space, spacing: Spacing) -> Space:
    if isinstance(space, ArraySpace):
        return ArraySpace(space.ndim, spacing, space._like)
    if spacing is not None:
        raise UsageError(
            "spacing is for arrays; other images have their own. If a file states none, use voxflow.read(path, "
            "spacing=(x, y, z))"
        )
    return space


def space_of(image: Any, name: str, spacing: Spacing = None, is_field: bool = False) -> Space:
    if (space := world_space_of(image, name)) is not None:
        return respaced(space, spacing)
    shape = real_array(image, name).shape
    ndim = len(shape) - is_field
    if ndim not in (2, 3):
        raise DataError(
            f"{name}: it has {ndim} dimensions{' beside its components' * is_field}, but must have 2 or 3; its shape "
            f"is {shape}"
        )
    return ArraySpace(ndim, spacing, image)
