"""template."""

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
from ._core import UsageError
from ._files import file_spacing as checked_file_spacing
from ._interruptible import run_interruptibly
from ._options import Option, settings_of
from ._placed import FilePath, Grid, Placed, is_path
from ._progress import Progress, showing
from ._results import Transform
from ._spaces import Space, Spacing, space_of, world_space_of


@dataclasses.dataclass(frozen=True, eq=False)
class Template:
    """The mean of several images in their mean shape."""

    image: Any = dataclasses.field(repr=False)
    """Of the first image's kind. 0 is a subject's dark end, and 1 the mean of its brighter part."""
    subjects: Table
    """A row for each image, with the columns of subjects.csv. `pandas.DataFrame` takes it as it is."""
    preset: str
    """The one that was given, or that `auto` chose."""
    _load: Callable[[int], Transform[Any]] = dataclasses.field(repr=False)

    @property
    def outliers(self) -> list[int]:
        """Their places among the images."""
        return [place for place, row in enumerate(self.subjects) if row["outlier"]]

    def transform(self, subject: int | str) -> Transform[Any]:
        """For the image at that place, or with that name. The template is its fixed image."""
        names = [row["name"] for row in self.subjects]
        if isinstance(subject, str) and subject not in names:
            raise UsageError(f"no subject is named '{subject}'")
        return self._load(names.index(subject) if isinstance(subject, str) else subject)


@dataclasses.dataclass
class TemplateRequest:
    """The compiled module reads it."""

    images: Sequence[FilePath]
    folder: FilePath
    rounds: int
    jobs: int | None
    spacing: Sequence[float] | None
    channel: str | None
    settings: dict[str, str]


def _as_files(images: Sequence[Any], space: Space, scratch: Path) -> tuple[list[FilePath], list[Grid | None]]:
    """Also gives the grids of those that were in memory."""
    files: list[FilePath] = []
    grids: list[Grid | None] = []
    for place, image in enumerate(images):
        own = space.of(image, f"images[{place}]")
        placed = None if is_path(image) else own.volume(image, f"images[{place}]")
        if placed is not None:
            Call().run(_core.write_image, placed, scratch / f"{place}.mha")
        files.append(image if placed is None else scratch / f"{place}.mha")
        grids.append(None if placed is None else placed.grid)
    return files, grids


def _from_origin(field: Placed) -> Placed:
    """The template lies where the images do on average, but as an array it starts at the origin."""
    grid = field.grid
    shift = grid.index_to_world()[:3] - np.column_stack([np.diag(grid.spacing), np.zeros(3)])
    indices = np.moveaxis(np.indices(grid.size[::-1])[::-1], 0, -1)
    return field.but(values=(field.values + indices @ shift[:, :3].T + shift[:, 3]).astype(np.float32))


def _load(
    fields: Sequence[tuple[Path, int]], grids: Sequence[Grid | None], space: Space, spacing: Spacing, place: int
) -> Transform[Any]:
    file, written = fields[place]
    if file.exists() and file.stat().st_mtime_ns != written:
        raise _core.DataError(f"{file}: has been replaced since this template was made")
    field = Call().run(_core.read_field, file)
    return Transform(
        space.to_field(field if space.has_geometry else _from_origin(field)), spacing, spacing, _moving=grids[place]
    )


def template(
    images: Sequence[Any],
    output: FilePath | None = None,
    *,
    rounds: int = 4,
    jobs: int | None = None,
    spacing: Spacing = None,
    file_spacing: Sequence[float] | None = None,
    channel: int | str | None = None,
    preset: str | None = None,
    progress: Progress = None,
    device: str | int = "auto",
    max_memory: str | int | None = None,
    **options: Option,
) -> Template:
    """The unbiased mean of many images, or the half-way space of two, on all GPUs, as `voxflow template` makes it.

    Args:
        images: Two or more, in any order. Those in memory pass through temporary files.
        output: The folder for the template, the fields and the report. A rerun skips the rounds that are done. Without
            a folder, all fields are kept in memory.
        rounds: How often all images are registered and averaged.
        jobs: Images in host memory at once.
        file_spacing: Along x, y and z, for files that state none.
        channel: What to compare of files with several channels.
        device: As for `register`, or several, as in "0,2".

    `register` explains the other arguments, and the solver's options.
    """
    settings, lengths = settings_of("template", preset, options), checked_file_spacing(file_spacing, "file_spacing")
    if is_path(images) or world_space_of(images, "images") or len(images := list(images)) < 2:
        raise UsageError("images must be a list of two or more images")
    for name, count, most in (("rounds", rounds, 100), ("jobs", jobs, 256)):
        if count is not None and not 1 <= count <= most:
            raise UsageError(f"{name} is {count}, but must be from 1 to {most}")
    space, call = space_of(images[0], "images[0]", spacing), Call(device, max_memory)
    with tempfile.TemporaryDirectory() as scratch, showing(progress, "template") as shown:
        files, grids = _as_files(images, space, Path(scratch))
        folder = Path(scratch, "template") if output is None else Path(output).absolute()
        compared = None if channel is None else str(channel)
        request = TemplateRequest(files, folder, rounds, jobs, lengths, compared, settings)
        try:
            subjects, chosen = run_interruptibly(functools.partial(_core.template, call, request), shown)
        except _core.DataError as error:
            message = str(error)
            for place in range(len(images)):
                message = message.replace(str(Path(scratch, f"{place}.mha")), f"images[{place}]")
            raise _core.DataError(message) from None
        image = space.to_image(Call().run(_core.read_image, folder / "template.nii.gz", "", None, False))
        results = [folder / "fields" / f"{row['name']}.nii" for row in subjects]
        fields = [(file, file.stat().st_mtime_ns) for file in results]
        load: Callable[[int], Transform[Any]] = functools.partial(_load, fields, grids, space, spacing)
        if output is None:
            load = [load(place) for place in range(len(images))].__getitem__
    for place, row in enumerate(subjects):
        if grids[place] is not None:
            row["file"] = ""
        if row["outlier"]:
            call.warnings.append(f"images[{place}] is an outlier. {row['outlier']}")
        elif row["verdict"] == "doubtful":
            call.warnings.append(f"images[{place}] is doubtful. {row['message']}")
    call.tell()
    return Template(image, subjects, chosen, load)
