"""Writes a list of pairs as the manifest that a batch runs on, with a file for whatever is in memory."""

from __future__ import annotations

import csv
import dataclasses
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _chains, _core
from ._calls import Call
from ._core import UsageError
from ._options import option_names, option_text
from ._placed import Grid, Placed, is_path
from ._points import Side
from ._spaces import Space, Spacing, space_of

_MASKS = ("fixed_mask", "moving_mask", "rigid_mask", "incompressible_mask")
_IMAGES = ("fixed", "moving", *_MASKS, "fixed_labels", "moving_labels", "guide_fixed_labels", "guide_moving_labels")
_POINTS = ("fixed_points", "moving_points", "guide_fixed_points", "guide_moving_points")
_FILES = (*_IMAGES, *_POINTS, "init")


@dataclasses.dataclass
class Row:
    given: dict[str, Any]
    cells: dict[str, str]
    space: Space
    grids: dict[str, Grid]
    """Of the images that were in memory."""


def _is_empty(value: Any) -> bool:
    """pandas has NaN or NA where a row lacks a cell."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, str) and not value)


def _records(pairs: Any) -> list[Any]:
    if hasattr(pairs, "to_dicts"):  # Polars.
        return list(pairs.to_dicts())
    if hasattr(pairs, "columns"):
        return list(pairs.to_dict("records"))
    if isinstance(pairs, Mapping) or not isinstance(pairs, Iterable):
        raise UsageError(f"pairs is of type {type(pairs).__name__}, but must be a list of pairs, a table or a path")
    return list(pairs)


def _as_columns(pair: Any, name: str) -> dict[str, Any]:
    if isinstance(pair, list | tuple) and len(pair) == 2:
        pair = {"fixed": pair[0], "moving": pair[1]}
    if not isinstance(pair, Mapping):
        found = f"has {len(pair)} items" if isinstance(pair, list | tuple) else f"is a {type(pair).__name__}"
        raise UsageError(f"{name} {found}, but must be (fixed, moving) or a dictionary with those keys")
    columns = {str(key): value for key, value in pair.items() if not _is_empty(value)}
    if missing := [key for key in ("fixed", "moving") if key not in columns]:
        raise UsageError(f"{name} has no {missing[0]}")
    return columns


def _cell(key: str, value: Any) -> str:
    if key not in option_names():
        return str(value)
    # pandas turns whole numbers into floats if a row lacks one.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else option_text(value)


class Manifest:
    def __init__(self, pairs: Any, folder: Path, spacing: Spacing, coordinates: str | None) -> None:
        records = _records(pairs)
        if not records:
            raise UsageError("pairs is empty")
        self.file = folder / "pairs.csv"
        self._spacing, self._coordinates = spacing, coordinates
        self.rows = [self._row(number, _as_columns(pair, f"pairs[{number}]")) for number, pair in enumerate(records)]
        with self.file.open("w", newline="", encoding="utf-8", errors="surrogateescape") as stream:
            columns = list(dict.fromkeys(key for row in self.rows for key in row.cells))
            writer = csv.DictWriter(stream, columns, quoting=csv.QUOTE_ALL)
            writer.writeheader()
            writer.writerows(row.cells for row in self.rows)

    def in_callers_terms(self, message: str) -> str:
        """The caller knows nothing of the files."""
        folder = re.escape(str(self.file.parent))
        message = re.sub(rf"{folder}/pairs\.csv: line (\d+)", lambda line: f"pairs[{int(line[1]) - 2}]", message)
        message = re.sub(rf"{folder}/(\d+)_(\w+)\.\w+", r"\2 of pairs[\1]", message)
        return message.replace(str(self.file), "pairs")

    def _row(self, number: int, given: dict[str, Any]) -> Row:
        names = option_names()
        cells = {"name": str(number)} | {
            names.get(key, key): _cell(key, value) for key, value in given.items() if key not in _FILES
        }
        row = Row(given, cells, space_of(given["fixed"], f"fixed of pairs[{number}]", self._spacing), {})
        if len({is_path(given[key]) for key in _POINTS if key in given}) > 1:
            raise UsageError(f"pairs[{number}]: its lists of points must all be paths, or all arrays")
        for key in (key for key in _FILES if key in given):
            name = f"{key} of pairs[{number}]"
            is_bracketed = key == "init" and isinstance(given[key], str) and given[key].startswith("[")
            if is_path(given[key]) and not is_bracketed:
                row.space.of(given[key], name)
                cells[key] = str(Path(given[key]).absolute())
            else:
                cells[key] = str(self._written(row, key, name, self.file.with_name(f"{number}_{key}")))
        return row

    def _written(self, row: Row, key: str, name: str, stem: Path) -> Path:
        value, space, side = row.given[key], row.space, "moving" if "moving" in key else "fixed"
        if key in _IMAGES:
            placed = space.on_grid(space.volume(value, name), row.grids.get(side), side)
            row.grids[key] = placed.grid
            file = stem.with_suffix(".mha")
            Call().run(_core.write_image, placed, file)
        elif key in _POINTS:
            coordinates = row.given.get("coordinates", self._coordinates)
            grid = space.grid(row.given[side], side) if str(coordinates).startswith("voxel") else None
            points = Side(side, space, grid).points(value, name, coordinates).values
            file, row.cells["coordinates"] = stem.with_suffix(".txt"), "lps"
            np.savetxt(file, np.asarray(points))
        else:
            chain = _chains.chain_in(space, value, name)
            step = _chains.as_one(chain, space.grid(row.given["fixed"], "fixed"), Call())
            file = stem.with_suffix(".mha" if isinstance(step, Placed) else ".tfm")
            Call().run(_core.write_transform, step, None, file, "itk", None, None)
        return file
