"""batch."""

from __future__ import annotations

import dataclasses
import functools
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._calls import Call, Table
from ._core import DataError, UsageError
from ._files import file_spacing as checked_file_spacing
from ._interruptible import run_interruptibly
from ._kinds import FileSpace
from ._manifest import Manifest
from ._options import Option, settings_of
from ._placed import FilePath, Grid, is_path
from ._points import Coordinates
from ._progress import Progress, showing
from ._results import Transform
from ._spaces import Space, Spacing

_Sources = dict[str, tuple[Space, dict[str, Grid]]]


class Batch(Table):
    """A row for each pair, with the columns of results.csv. `pandas.DataFrame` takes it as it is."""

    _load: Callable[[str], Transform[Any]]

    def transform(self, pair: int | str) -> Transform[Any]:
        """The result of the pair at that place, or with that name, of the kind of its fixed image."""
        names = [row["name"] for row in self]
        if isinstance(pair, str) and pair not in names:
            raise UsageError(f"no pair is named '{pair}'")
        row = self[names.index(pair) if isinstance(pair, str) else pair]
        if row["status"] != "done":
            raise DataError(f"{row['name']}: it has no result; its status is {row['status']}. {row['message']}".strip())
        return self._load(row["name"])


@dataclasses.dataclass
class BatchRequest:
    """The compiled module reads it."""

    manifest: FilePath
    folder: FilePath
    outputs: Sequence[str]
    shard: tuple[int, int]
    jobs: int | None
    coordinates: str | None
    spacing: Sequence[float] | None
    channel: str | None
    settings: dict[str, str]


def _load(folder: Path, sources: _Sources, spacing: Spacing, name: str) -> Transform[Any]:
    space, grids = sources.get(name, (FileSpace(), {}))
    field = Call().run(_core.read_field, folder / name / "field.nii")
    field = field.but(grid=grids.get("fixed", field.grid))  # NIfTI has rounded it.
    return Transform(space.to_field(field), spacing, spacing, _moving=grids.get("moving"))


def batch(
    pairs: Any,
    output: FilePath | None = None,
    *,
    also: Sequence[str] = (),
    shard: tuple[int, int] = (1, 1),
    jobs: int | None = None,
    coordinates: Coordinates | None = None,
    spacing: Spacing = None,
    file_spacing: Sequence[float] | None = None,
    channel: int | str | None = None,
    preset: str | None = None,
    progress: Progress = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
    **options: Option,
) -> Batch:
    """Registers many pairs on all GPUs, as `voxflow batch` does. A pair that fails is recorded, and the rest go on.

    Args:
        pairs: A list of (fixed, moving), a list of dictionaries with a manifest's columns, a table of pandas or Polars,
            or the path of a manifest. Images in memory pass through temporary files.
        output: The folder for the results. A rerun skips the pairs of files that are done. Without a folder, all
            fields are kept in memory.
        also: Further files for each pair: warped, warped_labels, inverse, jacobian, confidence, report or preview.
        shard: (I, N) runs pairs I, I + N and so on, counted from 1.
        jobs: Pairs in host memory at once.
        coordinates: Those of landmarks, as for `warp_points`.
        file_spacing: Along x, y and z, for files that state none.
        channel: What to compare of files with several channels, as for `register`.
        device: As for `register`, or several, as in "0,2".

    `register` explains the other arguments, and the solver's options. A pair's own columns override them.
    """
    settings, lengths = settings_of("batch", preset, options), checked_file_spacing(file_spacing, "file_spacing")
    also = [also] if isinstance(also, str) else list(also)
    if also and output is None:
        raise UsageError("also needs a folder as output")
    if np.shape(shard) != (2,) or not 1 <= shard[0] <= shard[1]:
        raise UsageError(f"shard is {shard}, but must be (I, N) with I from 1 to N")
    if jobs is not None and not 1 <= jobs <= 256:
        raise UsageError(f"jobs is {jobs}, but must be from 1 to 256")
    call = Call(device, max_memory)
    with tempfile.TemporaryDirectory() as scratch, showing(progress, "batch") as shown:
        manifest = None if is_path(pairs) else Manifest(pairs, Path(scratch), spacing, coordinates)
        folder = Path(scratch, "results") if output is None else Path(output).absolute()
        file = manifest.file if manifest else pairs
        compared = None if channel is None else str(channel)
        request = BatchRequest(file, folder, also, shard, jobs, coordinates, lengths, compared, settings)
        result = Batch(run_interruptibly(functools.partial(_core.batch, call, request), shown))
        sources: _Sources = {}
        if manifest is not None:
            call.warnings = [manifest.in_callers_terms(warning) for warning in call.warnings]
            for row, source in zip(result, manifest.rows, strict=True):
                row["message"] = manifest.in_callers_terms(row["message"])
                # The caller's own columns come back as they were, and not as text.
                for key in source.given.keys() - {"name"}:
                    if key in row and row[key] == source.cells.get(key):
                        row[key] = source.given[key]
                sources.setdefault(row["name"], (source.space, source.grids))

        load = functools.partial(_load, folder, sources, spacing)  # Unlike a local function, it can be pickled.
        done = [row["name"] for row in result if row["status"] == "done"]
        result._load = load if output is not None else {name: load(name) for name in done}.__getitem__
    if errors := [row for row in result if row["status"] == "error"]:
        first = errors[0]
        call.warnings.append(f"{len(errors)} of {len(result)} pairs have an error; {first['name']}: {first['message']}")
    call.tell()
    return result
