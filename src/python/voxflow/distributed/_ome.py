"""The metadata of OME-Zarr: versions 0.4 and 0.5 are read, and 0.5 is written."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._core import DataError
from ._geometry import Lattice, Vector

_PREFIXES = {"pico": -12, "nano": -9, "micro": -6, "milli": -3, "centi": -2, "deci": -1, "": 0}
_METRES = {f"{prefix}meter": 10.0**power for prefix, power in _PREFIXES.items()} | {"angstrom": 1e-10}
_SHORT_NAMES = {"nm": "nanometer", "mm": "millimeter", "cm": "centimeter", "m": "meter"}
_SHORT_NAMES |= dict.fromkeys(["um", "µm", "μm", "micron", "microns"], "micrometer")


def unit_named(name: str | None) -> str | None:
    """As OME spells it."""
    if not name or name.lower() in ("pixel", "pixels", "px", "voxel", "voxels"):
        return None
    unit = _SHORT_NAMES.get(name.lower(), name.lower().replace("metre", "meter"))
    if unit not in _METRES:
        raise ValueError(f"its unit '{name}' is not one of {', '.join(_METRES)}")
    return unit


def units_in(unit: str | None, other: str | None) -> float:
    """How many of `other` one `unit` is."""
    return 1.0 if unit is None or other is None else _METRES[unit] / _METRES[other]


@dataclasses.dataclass(frozen=True)
class Multiscale:
    axes: str
    unit: str | None
    paths: list[str]
    spacings: list[Vector]
    origins: list[Vector]
    display: dict[str, Any]
    """What viewers take: the names and colours of channels, or of labels."""


def _axis_letter(axis: Mapping[str, str]) -> str:
    name = axis["name"].lower()
    return {"time": "t", "channel": "c"}.get(axis.get("type", ""), name if name in tuple("tczyx") else "?")


def _scale_and_shift(transforms: Sequence[Mapping[str, Any]], count: int) -> tuple[Vector, Vector]:
    scale, shift = np.ones(count), np.zeros(count)
    for transform in transforms:
        if transform["type"] == "scale":
            scale, shift = scale * transform["scale"], shift * transform["scale"]
        elif transform["type"] == "translation":
            shift = shift + transform["translation"]
        elif transform["type"] != "identity":
            raise ValueError(f"it has a transformation of type '{transform['type']}', and not a scale or translation")
    return scale, shift


def read_multiscale(attributes: Mapping[str, Any], name: object) -> Multiscale | None:
    ome = attributes.get("ome", attributes)
    if "multiscales" not in ome:
        return None
    image = ome["multiscales"][0]
    version = str(ome.get("version", image.get("version", "0.4")))
    if version not in ("0.4", "0.5"):
        raise DataError(f"{name}: it is OME-Zarr {version}, but voxflow reads 0.4 and 0.5; name one of its arrays")
    axes = "".join(map(_axis_letter, image["axes"]))
    if any(axes.count(letter) != 1 for letter in "zyx"):
        found = ", ".join(axis["name"] for axis in image["axes"])
        raise DataError(f"{name}: its axes are {found}, but a volume needs z, y and x")
    space = [axes.index(letter) for letter in "zyx"]
    units = [unit_named(image["axes"][axis].get("unit")) for axis in space]
    unit = next(filter(None, reversed(units)), None)
    to_unit = np.array([units_in(own, unit) for own in units])
    spacings, origins = [], []
    for dataset in image["datasets"]:
        transforms = [*dataset["coordinateTransformations"], *(image.get("coordinateTransformations") or [])]
        scale, shift = _scale_and_shift(transforms, len(axes))
        spacings.append(scale[space] * to_unit)
        origins.append(shift[space] * to_unit)
    display = {key: ome[key] for key in ("omero", "image-label") if ome.get(key) is not None}
    return Multiscale(axes, unit, [dataset["path"] for dataset in image["datasets"]], spacings, origins, display)


def ome_attributes(
    name: str, lattices: Sequence[Lattice], unit: str | None, display: Mapping[str, Any]
) -> dict[str, Any]:
    """For a group whose arrays are named 0, 1 and so on, and have the axes c, z, y and x."""
    space = [{"name": letter, "type": "space"} | ({"unit": unit} if unit else {}) for letter in "zyx"]
    datasets = [
        {
            "path": str(number),
            "coordinateTransformations": [
                {"type": "scale", "scale": [1.0, *lattice.spacing]},
                {"type": "translation", "translation": [0.0, *lattice.origin]},
            ],
        }
        for number, lattice in enumerate(lattices)
    ]
    image = {"name": name, "axes": [{"name": "c", "type": "channel"}, *space], "datasets": datasets}
    # Since 0.5 the version stands once, and a warped label map no longer lies beside its source.
    shown = {
        key: {entry: value for entry, value in content.items() if entry not in ("version", "source")}
        for key, content in display.items()
    }
    return {"ome": {"version": "0.5", "multiscales": [image], **shown}}
