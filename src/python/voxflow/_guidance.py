"""What guides a registration besides its images."""

from __future__ import annotations

import dataclasses
from typing import Any

from ._core import UsageError
from ._placed import Placed, Points
from ._points import Side


@dataclasses.dataclass
class Guidance:
    points: tuple[Points, Points] | None = None
    labels: tuple[Placed, Placed] | None = None
    rigid_mask: Placed | None = None
    incompressible_mask: Placed | None = None

    def images(self) -> list[Placed]:
        return [image for image in (*(self.labels or ()), self.rigid_mask, self.incompressible_mask) if image]


def _is_given(pair: tuple[Any, Any], kind: str) -> bool:
    if (pair[0] is None) != (pair[1] is None):
        raise UsageError(f"fixed_{kind} and moving_{kind} go together")
    return pair[0] is not None


def guidance_of(
    sides: tuple[Side, Side],
    points: tuple[Any, Any],
    coordinates: str | None,
    labels: tuple[Any, Any],
    rigid_mask: Any,
    incompressible_mask: Any,
) -> Guidance:
    fixed, moving = sides

    def label_map(side: Side, image: Any) -> Placed:
        return side.space.on_grid(side.space.image(image, f"{side.role}_labels"), side.grid, side.role)

    def mask(image: Any, name: str) -> Placed | None:
        return None if image is None else fixed.space.on_grid(fixed.space.volume(image, name), fixed.grid, "fixed")

    guidance = Guidance(None, None, mask(rigid_mask, "rigid_mask"), mask(incompressible_mask, "incompressible_mask"))
    if _is_given(points, "points"):
        guidance.points = (
            fixed.points(points[0], "fixed_points", coordinates),
            moving.points(points[1], "moving_points", coordinates),
        )
    if _is_given(labels, "labels"):
        guidance.labels = label_map(fixed, labels[0]), label_map(moving, labels[1])
    return guidance
