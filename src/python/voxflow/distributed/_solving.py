"""The tasks that call `register`: on the coarsest level whole, on a sample of each finer level, and on its blocks."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import Image, Registration, register
from .._core import DataError
from ._arrays import Level
from ._folds import count_folds
from ._geometry import Box, Floats, Tiling, vectors_of
from ._pyramids import field_around, means, raised, rounded
from ._runner import Clock
from ._seams import Seams
from ._workers import HALO, worker_device

Channel = tuple[Level, int]
Range = Sequence[float]
_Lack = Literal["absent", "blank"]

LEVELS_IN_BLOCK = 2
"""A block climbs so many levels by its own pyramid, just as `register` climbs its last ones."""

_SAMPLES = 24
_SAMPLE_SIDE = 32
_TRIAL_SIDE = 64
_TRAVEL = 4
"""In voxels. The rim of the halo may look so far beyond where its start points."""
# The solver removes shading only from coarse levels of volumes below this size, and would take a block for one.
_WIDEST_DETRENDED = 128
# A block starts from the coarser level's field, and must decide nothing by itself that its neighbour might not.
_IN_BLOCKS: dict[str, Any] = {
    "align": "none",
    "one_sided": False,
    "search": 0,
    "undo_upsampling": False,
    "rescale": False,
    "coarsest": 2,
}


def _whole(channel: Channel, name: str) -> Image:
    level, number = channel
    return level.lattice.image(level.read(level.lattice.box, number), name)


def _places_with_structure(values: NDArray[Any]) -> NDArray[np.intp]:
    """A seeded choice among the voxels that differ clearly from the next ones. Dim tissue counts as much as bright."""
    values = values.astype(np.float32)
    steps = np.nan_to_num(sum(np.abs(np.diff(values, axis=axis, append=values.take([-1], axis))) for axis in range(3)))
    candidates = np.flatnonzero(steps >= 0.05 * np.quantile(steps[steps > 0], 0.999) if steps.any() else steps == 0)
    chosen = np.random.default_rng(0).choice(candidates, _SAMPLES)
    return np.transpose(np.unravel_index(chosen, values.shape))


@dataclasses.dataclass(frozen=True)
class WholeSolve:
    """Aligns and solves one level as `register` does. Gives its report, and for blocks some places with structure."""

    fixed: Channel
    moving: Channel
    names: Sequence[str]
    options: Mapping[str, Any]
    target: Level
    blocks_follow: bool

    def __call__(self, clock: Clock) -> dict[str, Any]:
        lattice = self.target.lattice
        with clock("read"):
            fixed, moving = _whole(self.fixed, self.names[0]), _whole(self.moving, self.names[1])
        with clock("register"):
            result = register(fixed, moving, device=worker_device(), progress=False, **self.options)
        clock.seconds["device"] += result.report["seconds"]["total"]
        vectors = rounded(np.ascontiguousarray(vectors_of(result.field)), lattice)
        with clock("write"):
            self.target.write(lattice.box, vectors, slice(None))
        found = {"report": result.report, "folded_voxels": count_folds(vectors, lattice)}
        if self.blocks_follow:
            indices = _places_with_structure(fixed.array)
            places = lattice.places(indices)
            found["places"] = [places.tolist(), (places + vectors[:, *indices.T].T).tolist()]
        return found


def _smoothed(start: Floats, most_change: float) -> Floats:
    """For presets that penalise the whole field. The solver exempts a start, so its roughness would stay.

    It is a Gaussian of two voxels that keeps any even slope, and is held back at a crack.
    """
    smooth = start.copy()
    for axis in (1, 2, 3) * 8:
        rows = np.moveaxis(smooth, axis, 0)
        rows[1:-1] += np.diff(rows, 2, axis=0) / 4
    return np.asarray(start + np.clip(smooth - start, -most_change, most_change))


@dataclasses.dataclass(frozen=True)
class Pair:
    """One level of both volumes, and the field that it starts from."""

    fixed: Channel
    moving: Channel
    start: Level
    ranges: Sequence[Range] = ((0, 1), (0, 1))
    """The intensities that become 0 and 1 in each volume."""

    def scaled(self, channel: Channel, side: int, box: Box) -> Floats:
        low, high = self.ranges[side]
        values = channel[0].read(box, channel[1])
        scaled = np.asarray(np.subtract(values, low, dtype=np.result_type(values, np.float32)), np.float32)
        scaled *= np.float32(1 / (high - low))
        return scaled

    def solve(self, box: Box, options: Mapping[str, Any], clock: Clock) -> Registration[Image] | _Lack:
        """Registers that box of the fixed volume, or says why the moving one has nothing to compare with it."""
        lattice, moving_lattice = self.fixed[0].lattice.part(box), self.moving[0].lattice
        with clock("read"):
            vectors, coarse = field_around(self.start, lattice)
            if options.get("keep") == 0:
                vectors = _smoothed(vectors, lattice.finest / 2)
            reach = moving_lattice.around(coarse.reached(vectors), moving_lattice.in_voxels(_TRAVEL) + 2)
            if reach.voxels == 0:
                return "absent"
            fixed, moving = self.scaled(self.fixed, 0, box), self.scaled(self.moving, 1, reach)
        if np.fmax.reduce(moving, None) == np.fmin.reduce(moving, None):
            return "blank"
        # With floats from a known range and a finite start, the only fault that is left is that no usable voxels meet.
        with clock("register"), suppress(DataError):
            result = register(
                lattice.image(fixed),
                moving_lattice.part(reach).image(moving),
                init=coarse.field(vectors),
                device=worker_device(),
                progress=False,
                **options,
            )
            clock.seconds["device"] += result.report["seconds"]["total"]
            return result
        return "absent"


def _finite_values(samples: Sequence[NDArray[Any]]) -> NDArray[Any]:
    values = np.concatenate([sample[np.isfinite(sample)] for sample in samples])
    return values if values.size else np.zeros(1)


def _range_of(values: NDArray[Any], clipped_percent: float) -> list[float]:
    low, high = map(float, np.percentile(values, [clipped_percent, 100 - clipped_percent]))
    if low == high:  # A few small spots lie wholly beyond the percentiles.
        low, high = float(values.min()), float(values.max())
    return [low, high if high > low else low + max(abs(low), 1)]


@dataclasses.dataclass(frozen=True)
class Survey:
    """Settles what all blocks of a level share: the scale of intensities, and options that suit the noise.

    The coarsest level cannot tell either, as averaging flattens both peaks and noise.
    """

    pair: Pair
    whole: Mapping[str, Any]
    """What `WholeSolve` gave."""
    given: Mapping[str, Any]

    def __call__(self, clock: Clock) -> dict[str, Any]:
        used = self.whole["report"]["options"]
        with clock("read"):
            fixed, moving = (
                [level.read(level.lattice.nearest(place, _SAMPLE_SIDE // 2), channel) for place in places]
                for (level, channel), places in zip(
                    (self.pair.fixed, self.pair.moving), self.whole["places"], strict=True
                )
            )
        values = _finite_values(fixed), _finite_values(moving)
        ranges = [_range_of(own, used["clip_percent"]) for own in values]
        if used["share_range"]:
            # The samples show the same matter, but a crack in only one of them would change its extremes.
            (low, high), (moving_low, moving_high) = (_range_of(own, 10) for own in values)
            ranges[1] = [moving_low + (end - low) * (moving_high - moving_low) / (high - low) for end in ranges[0]]

        options = self._options()
        typical = np.argsort([_finite_values([sample]).std() for sample in fixed])[len(fixed) // 2]
        box = self.pair.fixed[0].lattice.nearest(self.whole["places"][0][typical], _TRIAL_SIDE // 2)
        trial = dataclasses.replace(self.pair, ranges=ranges).solve(box, options, clock)
        options = trial.report["options"] if isinstance(trial, Registration) else options
        return {"ranges": ranges, "options": options | {"measure_noise": False}}

    def _options(self) -> dict[str, Any]:
        report = self.whole["report"]
        options = {**self.given, **_IN_BLOCKS}
        options["max_levels"] = max(round(LEVELS_IN_BLOCK / math.log2(report["options"]["ratio"])), 1)
        lattice = self.pair.fixed[0].lattice
        if np.median(np.multiply(lattice.shape, lattice.spacing)) >= _WIDEST_DETRENDED * lattice.finest:
            options["trend_sigma"] = 0
        if options["preset"] == "auto":
            choice = (report.get("trials") or {}).get("choice") or "followup"
            # Only for two subjects does `auto` weigh the data by what its trials found.
            weight = {"lambda": report["options"]["lambda"]} if choice == "subjects" else {}
            options = {"measure_noise": True, **weight, **options, "preset": choice}
        return options


class BlockFigures(NamedTuple):
    is_solved: float = 0
    contrast: float = 0
    """The deviation of its intensities, as a share of their range; 0 if it is empty."""
    overlap: float = 0
    similarity: float = 0
    mismatch: float = 0
    """In voxels, from its earlier neighbours before it was joined to them."""
    folded_voxels: float = 0
    warnings: float = 0


@dataclasses.dataclass(frozen=True)
class BlockSolve:
    """The task that writes one block of a level's field."""

    pair: Pair
    overview: Channel
    """The next coarser level of the fixed volume."""
    options: Mapping[str, Any]
    empty_below: float
    target: Level
    tiling: Tiling

    def __call__(self, number: int, clock: Clock) -> BlockFigures:
        whole, core = self.target.lattice, self.tiling.box(number)
        padded = core.grown(whole.in_voxels(HALO)).cut_to(whole.box)
        with clock("read"):
            seams, contrast = Seams(self.target, self.tiling, number), self._contrast(padded)
        lattice = whole.part(seams.box)
        result = self.pair.solve(padded, self.options, clock) if contrast is not None else None
        # Structure that meets a blank is a poor match, unlike structure that meets no data.
        figures = BlockFigures(contrast=contrast or 0, overlap=float(result == "blank"))
        with clock("blend"):
            if not isinstance(result, Registration):
                vectors = raised(*field_around(self.pair.start, lattice), lattice)
            else:
                vectors = np.ascontiguousarray(vectors_of(result.field)[:, *seams.box.within(padded)])
                figures = figures._replace(
                    is_solved=1,
                    overlap=result.report["overlap"],
                    similarity=result.report["similarity"]["after"] or 0,
                    warnings=sum("folded" in warning for warning in result.report["warnings"]),
                )
            del result
            mismatch = seams.join(vectors) / whole.finest
            vectors = rounded(vectors, whole)
        with clock("folds"):
            folds = count_folds(vectors, lattice)
        with clock("write"):
            self.target.write(core, vectors[:, *core.within(seams.box)], slice(None))
        return figures._replace(mismatch=mismatch, folded_voxels=folds)

    def _contrast(self, box: Box) -> float | None:
        """None for an empty box. It looks at means of about 4³ voxels, where noise has little say."""
        seen = self.overview[0].lattice.nearest(self.target.lattice.part(box).corners())
        values = means(self.pair.scaled(self.overview, 0, seen), (2, 2, 2))
        values = values[np.isfinite(values)]
        return float(values.clip(0, 1).std()) if values.size and np.ptp(values) >= self.empty_below else None
