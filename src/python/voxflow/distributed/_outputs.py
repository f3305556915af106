"""An output folder, which says what made it and how far that got."""

from __future__ import annotations

import errno
import fcntl
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from .._core import DataError, version
from .._placed import FilePath
from ._arrays import blaming
from ._volumes import Volume

FORMAT_VERSION = 1


def record_in(path: Path) -> dict[str, Any] | None:
    """None unless voxflow wrote that group."""
    if not (path / "zarr.json").is_file():
        return None
    with blaming(path):
        record: Any = zarr.open(path, mode="r").attrs.get("voxflow")
        if record is not None and record["format_version"] != FORMAT_VERSION:
            raise DataError(
                f"{path}: its format_version is {record['format_version']}, but this voxflow reads {FORMAT_VERSION}"
            )
    return None if record is None else dict(record)


def require_outside(path: FilePath, inputs: Iterable[Volume]) -> None:
    for level in (level for volume in inputs for level in volume.levels):
        if Path(path).resolve().is_relative_to(Path(level.path).resolve()):
            raise DataError(f"{path}: it lies within an input, {level.path}; name another folder")


def _earlier_record(path: Path, request: Mapping[str, Any]) -> dict[str, Any] | None:
    """Refuses a place that holds anything but this very job, and gives that job's record if it has begun."""
    record = record_in(path)
    if record is None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise DataError(f"{path}: it exists, and is no output of voxflow; name a new or empty folder")
        return None
    earlier, now = record.get("request", {}), json.loads(json.dumps(request))
    if differing := sorted(key for key in earlier.keys() | now.keys() if earlier.get(key) != now.get(key)):
        raise DataError(
            f"{path}: it holds a run that differs in: {', '.join(differing)}. Remove it, or name another folder"
        )
    if not record["is_finished"] and record["version"] != version:
        raise DataError(f"{path}: voxflow {record['version']} began it; finish it with that version, or remove it")
    return record


class Output:
    """A Zarr group. Its attribute `voxflow` is the record, and its folder `work` goes when all is done."""

    def __init__(self, path: Path, record: dict[str, Any]) -> None:
        self.path = path
        self.work = path / "work"
        self.record = record

    def keep(self, attributes: Mapping[str, Any] = {}, **entries: Any) -> None:
        """Adds entries to the record, and further attributes beside it."""
        self.record |= json.loads(json.dumps(entries))
        with blaming(self.path):
            zarr.open_group(self.path, mode="r+").update_attributes({**attributes, "voxflow": self.record})

    def remove_arrays_of_work(self) -> None:
        for folder in filter(Path.is_dir, self.work.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)

    def ledger(self, name: str, shape: tuple[int, int]) -> NDArray[np.float32]:
        """A row for each task, which holds NaN until that is done. What is put in it is stored."""
        file = self.work / f"{name}.npy"
        with blaming(file):
            if not file.exists():
                np.save(new := file.with_suffix(".new.npy"), np.full(shape, np.nan, np.float32))
                new.rename(file)
            rows: NDArray[np.float32] = np.load(file, mmap_mode="r+")
        return rows


@contextmanager
def claimed(given: FilePath, request: Mapping[str, Any]) -> Iterator[Output]:
    """Begins or resumes the job that `request` describes, and keeps other runs out meanwhile."""
    path = Path(given).absolute()
    with blaming(path):
        if _earlier_record(path, request) is None:
            record = {"format_version": FORMAT_VERSION, "version": version, "request": request, "is_finished": False}
            zarr.create_group(path, attributes={"voxflow": record})
        (path / "work").mkdir(exist_ok=True)
        lock = (path / "work/lock").open("w")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some clusters' file systems have no locks.
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise DataError(f"{path}: another run is writing to it") from None
        output = Output(path, _earlier_record(path, request) or {})
        yield output
    if output.record["is_finished"]:
        shutil.rmtree(output.work, ignore_errors=True)  # NFS keeps a file that is still mapped.
