"""register, for volumes that no machine's memory holds."""

from __future__ import annotations

import dataclasses
import functools
import json
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from .. import register as register_in_memory
from .._calls import VoxflowWarning
from .._core import DataError, UsageError, version
from .._options import Option, settings_of
from .._placed import FilePath
from ._applying import apply_with
from ._arrays import Level, blaming, create_level
from ._clusters import Cluster, running
from ._fields import FIELD_NAME, open_field, publish_field
from ._folds import repair_folds
from ._geometry import Lattice, Tiling
from ._outputs import FORMAT_VERSION, Output, claimed, require_outside
from ._pyramids import input_pyramid, output_pyramid
from ._runner import Progress, Runner
from ._seams import earlier_neighbours, turns
from ._solving import LEVELS_IN_BLOCK, BlockFigures, BlockSolve, Channel, Pair, Survey, WholeSolve
from ._verdict import judge, level_figures
from ._volumes import Volume, open_volume
from ._workers import HALO, Capacity, own_capacity, require_block

WARPED_NAME = "warped.ome.zarr"
REPORT_NAME = "report.json"
_LEAST_HALVED_SIDE = 48


@dataclasses.dataclass
class _Job:
    """Its steps keep their results in the output's record, and are passed over if those are there."""

    runner: Runner
    output: Output
    volumes: Sequence[Volume]
    channels: Sequence[int]
    options: Mapping[str, str]
    finest_level: int
    empty_below: float
    block: int | None

    def run(self) -> dict[str, Any]:
        record = self.output.record
        if "solved" not in record:
            self.output.keep(solved=self._solve())
        # That makes more room than the field's pyramid takes.
        self.output.remove_arrays_of_work()
        levels, coarse = record["solved"]["levels"], record["whole"]["report"]
        side = levels[-1].get("block", record["block"])
        field = self._field(None, Lattice.of(**record["solved"]["lattice"]), side)
        lattices = output_pyramid(self.runner, self.output, "field", field, side, "vectors")
        publish_field(self.output.path / FIELD_NAME, lattices, *self.volumes)
        return {
            "verdict": judge(coarse["verdict"], levels[-1]),
            "unit": self.volumes[0].unit,
            "folded_voxels": levels[-1]["folded_voxels"],
            "levels": levels,
            "coarsest": coarse,
        }

    def _solve(self) -> dict[str, Any]:
        """Writes the field's finest level, and describes it and the levels that led there."""
        record = self.output.record
        if "block" not in record:
            self.output.keep(block=self._side(), fits_whole=self._fits_whole())
        fixed, moving = self._pyramids()
        top, last = len(fixed) - 1, self.finest_level
        # The moving volume may have detail at the top level's scale that did not fit whole.
        is_top_open = self._partner(fixed[top][0].lattice, moving, 1) != moving[-1]
        numbers = range(last, top + is_top_open, LEVELS_IN_BLOCK)[::-1]
        field = self._field("coarse field" if numbers else None, fixed[top][0].lattice, record["block"])
        if "whole" not in record:
            names = [volume.name for volume in self.volumes]
            task = WholeSolve(fixed[top], moving[-1], names, self.options, field, blocks_follow=bool(numbers))
            self.output.keep(whole=self.runner.one(f"level {top}, whole", task))
        linear = np.array(record["whole"]["report"]["alignment"])[:, :3]
        scale = abs(np.linalg.det(linear)) ** (1 / 3)
        levels = [self._described(top, field, "solved whole") | {"folded_voxels": record["whole"]["folded_voxels"]}]
        for number in numbers:
            pair = Pair(fixed[number], self._partner(fixed[number][0].lattice, moving, scale), field)
            if (key := f"level {number}") not in record:
                shared = self.runner.one(f"{key}, survey", Survey(pair, record["whole"], self.options))
                spread = np.abs(linear).sum(1).prod() * math.prod(
                    np.divide(pair.fixed[0].lattice.spacing, pair.moving[0].lattice.spacing)
                )
                self.output.keep(**{key: shared | {"block": self._side(spread)}})
            side = record[key]["block"]
            field = self._field(None if number == last else f"field {number}", pair.fixed[0].lattice, side)
            figures = self._solve_blocks(key, pair, fixed[min(number + 1, top)], field)
            levels.append(self._described(number, field, "solved in blocks") | record[key] | figures)
        return {"levels": levels, "lattice": dataclasses.asdict(field.lattice)}

    def _side(self, spread: float = 1) -> int:
        return self.block or self._capacity.block_side(self.options, spread)

    def _fits_whole(self) -> bool:
        """Then the result is that of `register`. From a stored pyramid, it differs where the images leave it open."""
        if self.block is not None or self.finest_level > 0:
            return False
        fixed, moving = self.volumes
        ask = functools.partial(self._capacity.holds_whole, fixed.lattice, moving.lattice, self.options)
        return self.runner.one("planning the pair", lambda _: ask())

    @functools.cached_property
    def _capacity(self) -> Capacity:
        return self.runner.one("planning the blocks", own_capacity)

    def _pyramids(self) -> list[list[Channel]]:
        """Both end with a level that one task holds, and at about the same voxel size."""
        if self.output.record["fits_whole"]:
            return [[(volume.levels[0], channel)] for volume, channel in zip(self.volumes, self.channels, strict=True)]
        side = self.output.record["block"]

        def pyramid(which: int, wants_more: Callable[[Lattice, int], bool]) -> list[Channel]:
            def is_last(lattice: Lattice, number: int) -> bool:
                is_due = lattice.box.voxels > (side + 2 * HALO) ** 3 or (which == 0 and number < self.finest_level)
                return not (is_due or (wants_more(lattice, number) and max(lattice.shape) >= _LEAST_HALVED_SIDE))

            role, volume = ("fixed", "moving")[which], self.volumes[which]
            return input_pyramid(self.runner, self.output, role, volume, self.channels[which], side, is_last)

        def is_finer(lattice: Lattice, other: Sequence[Channel]) -> bool:
            return len(other) > 1 and 1.5 * lattice.finest < other[-1][0].lattice.finest

        moving = pyramid(1, lambda *_: False)
        # The finest blocks must start from as far up as they climb.
        fixed = pyramid(
            0, lambda lattice, at: is_finer(lattice, moving) or 0 < at - self.finest_level < LEVELS_IN_BLOCK
        )
        return [fixed, pyramid(1, lambda lattice, _: is_finer(lattice, fixed))]

    @staticmethod
    def _partner(fixed: Lattice, moving: Sequence[Channel], scale: float) -> Channel:
        """The coarsest moving level that has the detail of a fixed one."""
        fine_enough = [each for each in moving if each[0].lattice.finest < 1.4 * scale * fixed.finest]
        return fine_enough[-1] if fine_enough else moving[0]

    def _field(self, name: str | None, lattice: Lattice, side: int) -> Level:
        """Without a name it is the result."""
        path = self.output.work / name if name else self.output.path / FIELD_NAME / "0"
        return create_level(path, lattice, 3, np.float32, side)

    def _solve_blocks(self, key: str, pair: Pair, overview: Channel, field: Level) -> dict[str, Any]:
        shared = self.output.record[key]
        tiling = Tiling(field.lattice.shape, shared["block"])
        pair = dataclasses.replace(pair, ranges=shared["ranges"])
        task = BlockSolve(pair, overview, shared["options"], self.empty_below, field, tiling)
        ledger = self.output.ledger(key, (len(tiling), len(BlockFigures._fields)))
        self.runner.blocks(key, task, ledger, turns(tiling), functools.partial(earlier_neighbours, tiling))
        figures = level_figures(ledger, tiling, shared["options"]["preset"])
        if not self.output.record["whole"]["report"]["options"]["allow_folds"]:
            folded = np.flatnonzero(ledger[:, BlockFigures._fields.index("folded_voxels")]).tolist()
            figures["folded_voxels"] = repair_folds(self.runner, self.output, key, field, tiling, folded)
        return figures

    @staticmethod
    def _described(number: int, field: Level, how: str) -> dict[str, Any]:
        return {"level": number, "how": how, "shape": field.lattice.shape, "spacing": field.lattice.spacing}


def _require_valid(settings: Mapping[str, str]) -> None:
    """Before hours go into pyramids. `register` checks its options, then refuses these values, and needs no device."""
    options: dict[str, Any] = dict(settings)
    beyond_floats = np.array([[[0, 1e300]]])
    with suppress(DataError):
        register_in_memory(beyond_floats, beyond_floats, progress=False, **options)


def _write_report(file: Path, report: Mapping[str, Any], output: Output) -> None:
    with blaming(file):
        (new := output.work / file.name).write_text(json.dumps(report, indent=2) + "\n")
        new.replace(file)


def register(
    fixed: FilePath,
    moving: FilePath,
    output: FilePath,
    *,
    preset: str = "auto",
    warped: bool = False,
    channel: int | str | None = None,
    moving_channel: int | str | None = None,
    time: int | None = None,
    moving_time: int | None = None,
    spacing: Sequence[float] | None = None,
    moving_spacing: Sequence[float] | None = None,
    unit: str | None = None,
    missing: float | None = None,
    finest_level: int = 0,
    stored_pyramid: bool = True,
    empty_below: float = 0.01,
    block: int | None = None,
    cluster: Cluster = None,
    progress: Progress | bool = True,
    **options: Option,
) -> dict[str, Any]:
    """Finds the field u for which moving(x + u(x)) matches fixed(x), and gives the report. A second call resumes.

    Args:
        fixed, moving: OME-Zarr, Zarr, N5 or HDF5. A data set within a file is named like scan.h5/group/data.
        output: A new or empty folder. It gets field.ome.zarr and report.json.
        preset: As for `voxflow.register`, whose solver options are keywords here too.
        warped: Also writes all channels of `moving` on the fixed grid, as warped.ome.zarr.
        channel, moving_channel: What to compare, by number or name. The second is by default the first.
        time, moving_time: The time point, likewise.
        spacing, moving_spacing: The voxel size along z, y and x, for a volume that states none; likewise.
        unit: Of a spacing that has none, such as micrometer.
        missing: A value that stands for no data, such as the zeros around stitched tiles.
        finest_level: The last level to solve. Each one above 0 takes an eighth of the time and the disk.
        stored_pyramid: False makes the coarser levels anew, even if the volumes have some.
        empty_below: A block is skipped if its intensities span less than this share of the volume's range.
        block: The side of a block in voxels. By default it is the largest that a worker's memory holds, up to 256,
            and a pair that one worker holds is solved whole.
        cluster: A Dask client, a scheduler's address, `local_cluster(...)` or `slurm_cluster(...)`.
        progress: False shows none. A function is told the stage, the tasks done, and their number.
    """
    started = monotonic()
    settings = settings_of("register", preset, options)
    require_block(block)
    if not 0 <= finest_level <= 10:
        raise UsageError(f"finest_level is {finest_level}, but must be from 0 to 10")
    if not 0 <= empty_below < 1:
        raise UsageError(f"empty_below is {empty_below}, but must be at least 0 and below 1")

    def or_fixed(own: Any, of_fixed: Any) -> Any:
        return of_fixed if own is None else own

    target = open_volume(fixed, time, spacing, unit)
    source = open_volume(moving, or_fixed(moving_time, time), or_fixed(moving_spacing, spacing), unit)
    if target.has_spacing != source.has_spacing:
        bare, other = (source, target) if target.has_spacing else (target, source)
        raise DataError(f"{bare.name}: it states no voxel size, but {other.name} does; give its spacing")
    source = source.in_unit(target.unit, target.name)
    channels = [target.channel(channel), source.channel(or_fixed(moving_channel, channel))]
    volumes = [volume.with_levels(missing=missing) for volume in (target, source)]
    if not stored_pyramid:
        volumes = [dataclasses.replace(volume, levels=volume.levels[:1]) for volume in volumes]
    _require_valid(settings)
    request = {
        "command": "register",
        "fixed": volumes[0].stamp(),
        "moving": volumes[1].stamp(),
        "channels": channels,
        "options": settings,
        "finest_level": finest_level,
        "empty_below": empty_below,
        "block": block,
    }
    require_outside(output, volumes)

    with running(cluster, progress) as runner, claimed(output, request) as folder:
        report_file = folder.path / REPORT_NAME
        if not folder.record["is_finished"]:
            found = _Job(runner, folder, volumes, channels, settings, finest_level, empty_below, block).run()
            files = {"fixed": target.name, "moving": source.name}
            folder.keep(report={"format_version": FORMAT_VERSION, "version": version, "files": files, **found})
            folder.keep(is_finished=True)
        field = open_field(folder.path)  # It may have been removed since an earlier run.
        if warped:
            apply_with(runner, field, source, folder.path / WARPED_NAME, "linear", None, block)
        report: dict[str, Any] = folder.record["report"] | {
            "seconds": monotonic() - started,
            "stages": runner.stages,
            "peak_worker_bytes": runner.peak_worker_bytes,
        }
        if runner.stages or not report_file.exists():
            _write_report(report_file, report, folder)
    if (grade := report["verdict"]["grade"]) != "good":
        warnings.warn(f"the registration's verdict is '{grade}': {report['verdict']['reasons'][0]}", VoxflowWarning, 2)
    return report
