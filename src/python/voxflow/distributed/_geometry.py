"""Boxes of voxels and their place in space. Every triple here is in the order z, y, x."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._image import Image
from .._placed import Grid, Placed

Floats = NDArray[np.float32]
Vector = NDArray[np.float64]


def _whole_numbers(values: ArrayLike) -> tuple[int, ...]:
    return tuple(int(value) for value in np.ravel(values))


@dataclasses.dataclass(frozen=True)
class Box:
    start: tuple[int, ...]
    stop: tuple[int, ...]

    @staticmethod
    def of(start: ArrayLike, stop: ArrayLike) -> Box:
        return Box(_whole_numbers(start), _whole_numbers(stop))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(max(stop - start, 0) for start, stop in zip(self.start, self.stop, strict=True))

    @property
    def voxels(self) -> int:
        return math.prod(self.shape)

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(map(slice, self.start, self.stop))

    def grown(self, margin: ArrayLike) -> Box:
        return Box.of(np.subtract(self.start, margin), np.add(self.stop, margin))

    def cut_to(self, other: Box) -> Box:
        return Box.of(np.maximum(self.start, other.start), np.minimum(self.stop, other.stop))

    def seen_from(self, outer: Box) -> Box:
        return Box.of(np.subtract(self.start, outer.start), np.subtract(self.stop, outer.start))

    def within(self, outer: Box) -> tuple[slice, ...]:
        """Its place in an array that holds `outer`."""
        return self.seen_from(outer).slices

    def along(self, axis: int, start: int, stop: int) -> Box:
        """With another range on that axis."""
        is_axis = np.arange(3) == axis
        return Box.of(np.where(is_axis, start, self.start), np.where(is_axis, stop, self.stop))

    def slabs(self, depth: int) -> Iterator[Box]:
        for start in range(self.start[0], self.stop[0], depth):
            yield self.along(0, start, min(start + depth, self.stop[0]))


@dataclasses.dataclass(frozen=True)
class Lattice:
    """A grid along the axes of space."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    """The centre of the first voxel."""

    @staticmethod
    def of(shape: ArrayLike, spacing: ArrayLike, origin: ArrayLike) -> Lattice:
        return Lattice(_whole_numbers(shape), *(tuple(map(float, np.ravel(each))) for each in (spacing, origin)))

    @property
    def box(self) -> Box:
        return Box((0, 0, 0), self.shape)

    @property
    def finest(self) -> float:
        """The least spacing. That of a single slice says nothing."""
        return min((step for step, count in zip(self.spacing, self.shape, strict=True) if count > 1), default=1.0)

    def in_voxels(self, length: float) -> NDArray[np.int64]:
        """Along each axis, for a length that counts the finest voxels."""
        return np.asarray(np.ceil(length * self.finest / np.array(self.spacing) - 1e-6), np.int64)

    def places(self, indices: ArrayLike) -> Vector:
        return np.asarray(indices, np.float64) * self.spacing + self.origin

    def indices(self, places: ArrayLike) -> Vector:
        return (np.asarray(places, np.float64) - self.origin) / self.spacing

    def axis(self, axis: int) -> Vector:
        return self.origin[axis] + self.spacing[axis] * np.arange(self.shape[axis], dtype=np.float64)

    def corners(self) -> Vector:
        """The places of the first and the last voxel."""
        return self.places(np.outer([0, 1], np.subtract(self.shape, 1)))

    def part(self, box: Box) -> Lattice:
        return Lattice.of(box.shape, self.spacing, self.places(box.start))

    def around(self, places: ArrayLike, margin: ArrayLike = 0) -> Box:
        """The voxels that interpolation at these places needs, and a margin. It is empty if they all lie outside."""
        indices = self.indices(places).reshape(-1, 3)
        box = Box.of(np.floor(indices.min(0) + 1e-6), np.ceil(indices.max(0) - 1e-6) + 1)
        return box.grown(margin).cut_to(self.box)

    def nearest(self, places: ArrayLike, margin: ArrayLike = 0) -> Box:
        """Likewise, but a place outside counts as the border that is nearest to it."""
        first, last = self.corners()
        return self.around(np.clip(np.asarray(places, np.float64), first, last), margin)

    def halved(self) -> Lattice:
        """The next level of a pyramid. An axis whose voxels are long already stays, so that they tend to cubes."""
        factors = np.where((np.array(self.spacing) < 1.5 * self.finest) & (np.array(self.shape) > 1), 2, 1)
        return Lattice.of(-(-np.array(self.shape) // factors), factors * self.spacing, self.places((factors - 1) / 2))

    def scaled(self, factor: float) -> Lattice:
        return Lattice.of(self.shape, factor * np.array(self.spacing), factor * np.array(self.origin))

    def grid(self) -> Grid:
        return Grid.of(self.shape[::-1], self.spacing[::-1], self.origin[::-1], np.eye(3))

    def image(self, values: NDArray[Any], name: str = "a block") -> Image:
        """As the package's calls take it."""
        return Image(Placed(name, self.grid(), values[np.newaxis, ..., np.newaxis], "scalars"))

    def field(self, vectors: Floats) -> Image:
        """Likewise for a field whose components come first, in the order z, y, x."""
        components = np.moveaxis(np.ascontiguousarray(vectors[::-1]), 0, -1)
        return Image(Placed("the field", self.grid(), components[np.newaxis], "vector-lps"))

    def blank(self) -> Image:
        return self.image(np.zeros(self.shape, np.uint8))

    def reached(self, vectors: Floats) -> Vector:
        """Two opposite corners around all that a field on this lattice points to."""
        corners = np.empty((2, 3))
        for axis, others in enumerate([(1, 2), (0, 2), (0, 1)]):
            corners[0, axis] = np.min(self.axis(axis) + vectors[axis].min(others))
            corners[1, axis] = np.max(self.axis(axis) + vectors[axis].max(others))
        return corners


def vectors_of(field: Image) -> Floats:
    """The reverse of `Lattice.field`, as a view."""
    return np.moveaxis(field.array, -1, 0)[::-1]


@dataclasses.dataclass(frozen=True)
class Tiling:
    """Cuts a lattice into cubes, which are numbered row by row."""

    shape: tuple[int, ...]
    side: int

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(-(-length // self.side) for length in self.shape)

    def __len__(self) -> int:
        return math.prod(self.counts)

    def position(self, number: int) -> tuple[int, ...]:
        return _whole_numbers(np.unravel_index(number, self.counts))

    def number(self, position: Sequence[int]) -> int:
        return int(np.ravel_multi_index(tuple(position), self.counts))

    def box(self, number: int) -> Box:
        start = self.side * np.array(self.position(number))
        return Box.of(start, np.minimum(start + self.side, self.shape))

    def touching(self, box: Box) -> list[int]:
        ends = zip(box.start, box.stop, self.counts, strict=True)
        ranges = (range(max(start // self.side, 0), min(-(-stop // self.side), count)) for start, stop, count in ends)
        return [self.number(position) for position in itertools.product(*ranges)]
