"""Finds the levels, the geometry and the channels of a stored volume."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import zarr

from .._calls import VoxflowWarning
from .._core import DataError, UsageError
from .._placed import FilePath
from ._arrays import Format, Level, blaming, opened
from ._geometry import Lattice, Vector
from ._ome import read_multiscale, unit_named, units_in

_MOST_STAMPED_FILES = 100_000
_WIDEST_CHUNK = 1024


@dataclasses.dataclass(frozen=True)
class Volume:
    name: str
    levels: list[Level]
    """The finest first."""
    unit: str | None = None
    has_spacing: bool = True
    display: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    has_origin: bool = False

    @property
    def lattice(self) -> Lattice:
        return self.levels[0].lattice

    def with_levels(self, **changes: Any) -> Volume:
        return dataclasses.replace(self, levels=[dataclasses.replace(level, **changes) for level in self.levels])

    def in_unit(self, unit: str | None, whose: str) -> Volume:
        if (unit is None) != (self.unit is None):
            raise DataError(
                f"{self.name}: its unit is {self.unit or 'not stated'}, and that of {whose} is {unit or 'not stated'}; "
                "give the spacing and its unit"
            )
        factor = units_in(self.unit, unit)
        levels = [dataclasses.replace(level, lattice=level.lattice.scaled(factor)) for level in self.levels]
        return dataclasses.replace(self, levels=levels, unit=unit)

    def channel(self, wanted: int | str | None) -> int:
        """By its number or its name."""
        count = self.levels[0].channels
        names = [str(channel.get("label")) for channel in self.display.get("omero", {}).get("channels", [])][:count]
        if wanted is None and count == 1:
            return 0
        if isinstance(wanted, str) and wanted in names:
            return names.index(wanted)
        if str(wanted).isdecimal() and int(str(wanted)) < count:
            return int(str(wanted))
        choices = f"a number from 0 to {count - 1}" + (f", or one of {', '.join(names)}" if names else "")
        found = f"has {count} channels" if wanted is None else f"has no channel '{wanted}'"
        raise UsageError(f"{self.name}: it {found}; choose the channel by {choices}")

    def stamp(self) -> str:
        """Changes when the volume does, but not when it is moved."""
        digest = hashlib.sha256(str(self.unit).encode())
        for level in self.levels:
            digest.update(repr(dataclasses.replace(level, path="")).encode())
            for file in itertools.islice(_files_in(level.path), _MOST_STAMPED_FILES):
                status = os.stat(file)
                digest.update(repr((file.removeprefix(level.path), status.st_size, status.st_mtime_ns)).encode())
        return digest.hexdigest()


def _files_in(path: str) -> Iterator[str]:
    if os.path.isfile(path):
        yield path
    for folder, folders, files in os.walk(path):
        folders.sort()
        yield from (os.path.join(folder, file) for file in sorted(files))


def _axes_named(names: Sequence[object], name: Path) -> str | None:
    """A letter for each, if the names show where z, y and x are."""
    words = {"time": "t", "channel": "c", "channels": "c", "ch": "c"} | {axis: axis for axis in "tczyx"}
    axes = "".join(words.get(str(each).lower(), "?") for each in names)
    if set("zyx") <= set(axes):
        return axes
    if any(axis not in ("?", usual) for axis, usual in zip(axes[::-1], "xyzct", strict=False)):
        raise DataError(f"{name}: its axes {tuple(names)} are not in the usual order, and do not name z, y and x")
    return None


def _level(format: Format, path: Path, axes: str | None, time: int | None, dataset: str = "") -> Level:
    """With voxels of length 1."""
    name = path / dataset
    with opened(format, str(path), dataset) as array:
        shape = tuple(array.shape)
        dtype = np.dtype(array.dtype if format == "hdf5" else array.dtype.numpy_dtype)
        axes = axes or _axes_named([] if format == "hdf5" else array.domain.labels, name) or "tczyx"[-len(shape) :]
        chunk = (array.chunks or ()) if format == "hdf5" else array.chunk_layout.read_chunk.shape
    if max(chunk, default=0) > _WIDEST_CHUNK:
        text = "so each block decodes far more than it needs; a copy with chunks of about 64³ would be much faster"
        warnings.warn(f"{name}: its chunks have the shape {tuple(chunk)}, {text}", VoxflowWarning, 2)
    if not 3 <= len(shape) == len(axes) or 0 in shape:
        raise DataError(f"{name}: its shape is {shape}, but a volume has z, y and x, perhaps after time and channels")
    if dtype.kind not in "biuf":
        raise DataError(f"{name}: it holds {dtype}, and not real numbers")
    lengths = dict(zip(axes, shape, strict=True))
    if any(length > 1 for axis, length in zip(axes, shape, strict=True) if axis not in "tczyx"):
        raise DataError(f"{name}: it has an axis that is neither space, time nor channel")
    times = lengths.get("t", 1)
    if times > 1 and (time is None or not 0 <= time < times):
        raise UsageError(f"{name}: it has {times} time points; choose the time by a number from 0 to {times - 1}")
    stand_ins = {"bool": "uint8", "float16": "float32"}
    lattice, chosen = Lattice(tuple(lengths[axis] for axis in "zyx")), (time or 0) * (times > 1)
    return Level(
        format, str(path), lattice, stand_ins.get(dtype.name, dtype.name), lengths.get("c", 1), axes, dataset, chosen
    )


def _placed(level: Level, spacing: Any, origin: Any = (0, 0, 0)) -> Level:
    lattice = Lattice.of(level.lattice.shape, spacing, origin)
    if len(lattice.spacing) != 3 or not (np.isfinite([lattice.spacing, lattice.origin]).all() and min(spacing) > 0):
        raise DataError(f"{level.path}: its spacing {lattice.spacing} must be three positive lengths")
    return dataclasses.replace(level, lattice=lattice)


def _open_zarr(name: str, path: Path, time: int | None) -> Volume:
    format: Format = "zarr3" if (path / "zarr.json").exists() else "zarr"
    node = zarr.open(path, mode="r")
    if isinstance(node, zarr.Array):
        named: Any = node.attrs.get("_ARRAY_DIMENSIONS") or []  # As xarray writes Zarr 2.
        return Volume(name, [_level(format, path, _axes_named(named, path), time)], has_spacing=False)
    image = read_multiscale(node.attrs.asdict(), name)
    if image is None:
        if "voxflow" in node.attrs:
            raise DataError(f"{name}: it is no finished image; name one within it, or run its command again")
        members = ", ".join(sorted(entry.name for entry in path.iterdir() if entry.is_dir())[:10])
        raise DataError(f"{name}: it is a group without an image of its own; name one of its members: {members}")
    levels = [
        _placed(_level(format, path / inner, image.axes, time), spacing, origin)
        for inner, spacing, origin in zip(image.paths, image.spacings, image.origins, strict=True)
    ]
    return Volume(name, levels, image.unit, display=image.display, has_origin=True)


def _n5_attributes(path: Path) -> dict[str, Any]:
    file = path / "attributes.json"
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _n5_lengths(stated: Sequence[float] | None, level: Level) -> Vector:
    """Along z, y and x, from a list with the fastest axis first, which may hold only those of space."""
    if not stated:
        return np.ones(3)
    axes = [axis for axis in reversed(level.axes) if len(stated) == len(level.axes) or axis in "zyx"]
    return np.array([stated[axes.index(axis)] for axis in "zyx"], float)


def _open_n5(name: str, path: Path, time: int | None) -> Volume:
    """A group holds its levels as s0, s1 and so on. The attributes are those of Fiji's N5 plugins and Neuroglancer."""
    is_array = "dimensions" in _n5_attributes(path)
    folders = [path] if is_array else itertools.takewhile(Path.is_dir, (path / f"s{at}" for at in itertools.count()))
    levels: list[Level] = []
    unit, spacing = None, None
    for folder in folders:
        own = _n5_attributes(folder)
        if levels and "downsamplingFactors" not in own:
            break
        if not levels:
            stated = _n5_attributes(folder.parent) | own
            resolution: Any = stated.get("pixelResolution", stated.get("resolution"))
            is_table = isinstance(resolution, dict)
            spacing = resolution["dimensions"] if is_table else resolution
            unit = unit_named(resolution.get("unit") if is_table else stated.get("units", [None])[0])
        level = _level("n5", folder, None, time)
        factors, finest = (_n5_lengths(each, level) for each in (own.get("downsamplingFactors"), spacing))
        levels.append(_placed(level, finest * factors, finest * (factors - 1) / 2))
    if not levels:
        raise DataError(f"{name}: it is an N5 group without s0; name a data set within it")
    return Volume(name, levels, unit, bool(spacing))


def _open_hdf5(name: str, path: Path, inner: str, time: int | None) -> Volume:
    with h5py.File(path, "r") as file:
        if (node := file.get(inner or "/")) is None:
            raise DataError(f"{path}: it holds no '{inner}'")
        found = [node] if isinstance(node, h5py.Dataset) else []
        if not found:
            node.visititems(lambda _, item: found.append(item) if getattr(item, "ndim", 0) >= 3 else None)
        if len(found) != 1:
            choices = ", ".join(f"{path}{dataset.name}" for dataset in found[:10])
            raise DataError(f"{name}: it holds {len(found)} volumes" + (f"; name one of {choices}" if found else ""))
        dataset, attributes = found[0].name.lstrip("/"), dict(found[0].attrs)
        path = Path(found[0].file.filename).absolute()  # Behind an external link, that name is one in another file.
    # As ilastik writes them.
    tags = json.loads(attributes["axistags"])["axes"] if "axistags" in attributes else []
    level = _level("hdf5", path, "".join(tag["key"] for tag in tags), time, dataset)
    if "element_size_um" not in attributes:
        return Volume(name, [level], has_spacing=False)
    return Volume(name, [_placed(level, attributes["element_size_um"])], "micrometer")


def _open(name: str, time: int | None) -> Volume:
    if "://" in name:
        raise DataError(f"{name}: it must be on a file system; mount the store or copy it")
    path = Path(name).absolute()
    existing = next(part for part in (path, *path.parents) if part.exists())
    if existing.is_file():
        if not h5py.is_hdf5(existing):
            raise DataError(f"{existing}: it is not Zarr, N5 or HDF5; voxflow itself reads the other formats")
        return _open_hdf5(name, existing, "/".join(path.relative_to(existing).parts), time)
    if existing != path:
        raise DataError(f"{name}: there is no such file or folder")
    if any((path / file).exists() for file in ("zarr.json", ".zarray", ".zgroup")):
        return _open_zarr(name, path, time)
    if any((path / file).exists() for file in ("attributes.json", "s0/attributes.json")):
        return _open_n5(name, path, time)
    raise DataError(f"{name}: it is not Zarr, N5 or HDF5")


def open_volume(
    path: FilePath, time: int | None = None, spacing: Sequence[float] | None = None, unit: str | None = None
) -> Volume:
    """`spacing` is in the order z, y, x. It and `unit` serve only where the volume states none."""
    if spacing is not None and not (len(spacing) == 3 and all(0 < length < np.inf for length in spacing)):
        raise UsageError(f"a spacing is {tuple(spacing)}, but must be three positive lengths")
    try:
        unit = unit_named(unit)
    except ValueError as error:
        raise UsageError(f"a spacing was given, but {error}") from None
    with blaming(os.fspath(path)):
        volume = _open(os.fspath(path), time)
    # Writers that must state a voxel size and know none state 1, without a unit.
    is_open = not volume.has_spacing or (volume.unit is None and volume.lattice.spacing == (1, 1, 1))
    if spacing is not None and is_open:
        levels = [
            _placed(level, np.multiply(level.lattice.spacing, spacing), np.multiply(level.lattice.origin, spacing))
            for level in volume.levels
        ]
        volume = dataclasses.replace(volume, levels=levels, has_spacing=True)
    elif spacing is not None:
        stated = volume.lattice.scaled(units_in(volume.unit, unit)).spacing
        if not np.allclose(stated, spacing, rtol=1e-3, atol=0):
            text = f"it states the voxel size {volume.lattice.spacing} along z, y and x, so the given one is not used"
            warnings.warn(f"{volume.name}: {text}", VoxflowWarning, 3)
    return dataclasses.replace(volume, unit=volume.unit or (unit if volume.has_spacing else None))
