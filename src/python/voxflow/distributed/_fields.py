"""A field as it is stored."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import zarr

from .._core import DataError
from .._placed import FilePath
from ._arrays import blaming
from ._geometry import Lattice
from ._ome import ome_attributes
from ._outputs import FORMAT_VERSION, record_in
from ._volumes import Volume, open_volume

FIELD_NAME = "field.ome.zarr"


@dataclasses.dataclass(frozen=True)
class StoredField:
    volume: Volume
    fixed: Lattice
    """Of the fixed volume at full resolution, which the field's own finest level may lack."""
    moving: Lattice
    moving_has_spacing: bool


def publish_field(path: Path, lattices: Sequence[Lattice], fixed: Volume, moving: Volume) -> None:
    """Until then, no reader takes the folder for an image."""
    record = {
        "format_version": FORMAT_VERSION,
        "content": "displacement",
        "components": ["z", "y", "x"],
        "fixed": dataclasses.asdict(fixed.lattice),
        "moving": dataclasses.asdict(moving.lattice),
        "moving_has_spacing": moving.has_spacing,
    }
    attributes: dict[str, Any] = ome_attributes("displacement", lattices, fixed.unit, {}) | {"voxflow": record}
    with blaming(path):
        zarr.open_group(path, mode="a").update_attributes(attributes)


def open_field(given: FilePath) -> StoredField:
    """From the field's own folder, or from the one that `register` made."""
    path = Path(given, FIELD_NAME) if Path(given, FIELD_NAME).is_dir() else Path(given)
    record = record_in(path)
    if record is None or record.get("content") != "displacement":
        cause = "it is no finished field of voxflow-distributed" if path.exists() else "there is no such folder"
        raise DataError(f"{os.fspath(given)}: {cause}")
    with blaming(path):
        fixed, moving = (Lattice.of(**record[side]) for side in ("fixed", "moving"))
        return StoredField(open_volume(path), fixed, moving, record["moving_has_spacing"])
