"""Boxes of voxels in and out of stored arrays. TensorStore does that for Zarr and N5, on all cores."""

from __future__ import annotations

import dataclasses
import functools
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import h5py
import numpy as np
import tensorstore
import zarr
from numpy.typing import DTypeLike, NDArray
from zarr.codecs import BloscCodec

from .._core import DataError, UsageError
from ._geometry import Box, Lattice

Format = Literal["zarr", "zarr3", "n5", "hdf5"]


@contextmanager
def blaming(path: object) -> Iterator[None]:
    """Turns what a library says of a stored thing into an error that names it."""
    try:
        yield
    except (DataError, UsageError):
        raise
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise DataError(f"{path}: its metadata are incomplete or malformed ({error!r})") from None
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise DataError(f"{path}: {str(error).split(' [')[0]}") from None


@functools.cache
def _context() -> Any:
    """Shared, so that all tasks of a process draw on one pool of threads."""
    return tensorstore.Context()


@contextmanager
def opened(format: Format, path: str, dataset: str = "") -> Iterator[Any]:
    with blaming(path):
        if format == "hdf5":
            with h5py.File(path, "r") as file:
                yield file[dataset]
        else:
            spec = {"driver": format, "kvstore": {"driver": "file", "path": os.path.realpath(path)}}  # It refuses "..".
            array = tensorstore.open(spec, context=_context()).result()
            yield array.T if format == "n5" else array  # N5 lists the fastest axis first.


@dataclasses.dataclass(frozen=True)
class Level:
    """One array of a pyramid. It holds no open file, so a task can carry it to any worker."""

    format: Format
    path: str
    lattice: Lattice
    dtype: str
    channels: int = 1
    axes: str = "czyx"
    """As stored. Any other letter stands for time, or for an axis of one value."""
    dataset: str = ""
    time: int = 0
    missing: float | None = None
    """A value that is read as NaN."""

    def read(self, box: Box, channel: int | slice = 0) -> NDArray[Any]:
        """Indexed [z, y, x], with the channels in front if they are a slice."""
        chosen: dict[str, int | slice] = {"t": self.time, "c": channel, **dict(zip("zyx", box.slices, strict=True))}
        index = tuple(chosen.get(axis, 0) for axis in self.axes)
        with opened(self.format, self.path, self.dataset) as array:
            values = array[index] if self.format == "hdf5" else array[index].read().result()
        kept = [axis for axis, part in zip(self.axes, index, strict=True) if isinstance(part, slice)]
        values = values.transpose([kept.index(axis) for axis in "czyx" if axis in kept])
        values = np.ascontiguousarray(values, self.dtype)
        return values if self.missing is None else np.where(values == self.missing, np.float32("nan"), values)

    def write(self, box: Box, values: NDArray[Any], channel: int | slice = 0) -> None:
        """Each shard appears whole or not at all, and is on the disk when this returns."""
        with opened(self.format, self.path) as array:
            array[channel, *box.slices].write(values, can_reference_source_data_indefinitely=True).result()


def chunk_side(block: int) -> int:
    return math.gcd(block, 64 if block >= 128 else 32)


def create_level(path: Path, lattice: Lattice, channels: int, dtype: DTypeLike, block: int, fill: float = 0) -> Level:
    """A block is one file for each channel, so no two tasks write to one file. An array that exists is kept."""
    if not (path / "zarr.json").exists():
        with blaming(path):
            zarr.create_array(
                path,
                shape=(channels, *lattice.shape),
                dtype=np.dtype(dtype),
                chunks=(1, *[chunk_side(block)] * 3),
                shards=(1, *[block] * 3),
                compressors=BloscCodec(cname="zstd", clevel=1, shuffle="bitshuffle"),
                fill_value=fill,
                dimension_names=tuple("czyx"),
            )
    return Level("zarr3", str(path), lattice, np.dtype(dtype).name, channels)
