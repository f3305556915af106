"""Finds the folds that joining blocks has made, and has the solver repair them across the blocks' faces."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .. import evaluate, register
from ._arrays import Level, blaming
from ._geometry import Box, Floats, Lattice, Tiling, vectors_of
from ._outputs import Output
from ._runner import Clock, Runner
from ._workers import HALO, worker_device

_SLAB = 16
_MARGINS = range(HALO // 4, HALO + 1, HALO // 4)
"""In voxels around a block, round by round. A repair may fold the rim, which the next round then has inside."""
_LEAST_CHANGE = 1 / 2048
"""In voxels. Less comes from the solver's arithmetic."""


def _may_fold(vectors: Floats, lattice: Lattice) -> bool:
    """Bounds each entry of the Jacobian. No matrix within such bounds is singular if they pass Beeck's test."""
    low, high = np.eye(3), np.eye(3)
    for component, axis in np.ndindex(3, 3):
        if lattice.shape[axis] > 1:
            steps = np.diff(vectors[component], axis=axis)
            low[component, axis] += steps.min() / lattice.spacing[axis]
            high[component, axis] += steps.max() / lattice.spacing[axis]
    middle, radius = (high + low) / 2, (high - low) / 2
    if not np.linalg.det(middle) > 1e-6:
        return True
    return bool(np.abs(np.linalg.eigvals(np.abs(np.linalg.inv(middle)) @ radius)).max() > 0.99)


def count_folds(vectors: Floats, lattice: Lattice, within: Box | None = None) -> int:
    """As `evaluate` does. A quick bound clears most blocks without a turn on the device."""
    slabs = (slab.along(0, max(slab.start[0] - 1, 0), slab.stop[0]) for slab in lattice.box.slabs(_SLAB))
    doubtful = [slab for slab in slabs if _may_fold(vectors[:, *slab.slices], lattice.part(slab))]
    if not doubtful:
        return 0
    box = Box(doubtful[0].start, doubtful[-1].stop)
    part = lattice.part(box)
    field = part.field(vectors[:, *box.slices])
    if within is None:
        return int(evaluate(field, device=worker_device())["after"]["folded_voxels"])
    if (counted := within.cut_to(box)).voxels == 0:
        return 0
    mask = part.blank()
    mask.array[counted.within(box)] = 1
    percent: float = evaluate(field, mask=mask, device=worker_device())["after"]["folded_percent"]
    return round(percent / 100 * counted.voxels)


def _repaired(vectors: Floats, lattice: Lattice) -> Floats:
    """`register` ends by repairing folds, so it is given the field and nothing else to do."""
    there = Lattice.of(lattice.shape, lattice.spacing, vectors.mean((1, 2, 3)) + lattice.origin)
    result = register(
        lattice.blank(),
        there.blank(),
        init=lattice.field(vectors),
        preset="motion",
        warps=0,
        max_levels=1,
        rescale=False,
        undo_upsampling=False,
        device=worker_device(),
        progress=False,
    )
    # Its last resort is to scale the whole box down, which would tear that from the rest.
    is_shrunk = any("folded" in warning for warning in result.report["warnings"])
    return vectors if is_shrunk else vectors_of(result.field)


def _change(vectors: Floats, lattice: Lattice, free: Box) -> tuple[NDArray[np.intp], Floats, int]:
    """The free voxels that a repair moves, their new vectors, and the folds then. None move unless fewer then fold."""
    if before := count_folds(vectors, lattice):
        result = vectors.copy()
        inner = result[:, *free.slices]
        repaired = _repaired(inner, lattice.part(free))
        np.copyto(inner, repaired, where=(np.abs(repaired - inner) > _LEAST_CHANGE * lattice.finest).any(0))
        if (after := count_folds(result, lattice)) < before:
            indices = np.array(np.nonzero((result != vectors).any(0)))
            return indices, result[:, *indices], after
    return np.empty((3, 0), np.intp), np.empty((3, 0), np.float32), before


@dataclasses.dataclass(frozen=True)
class FoldCount:
    """The task that counts the folded voxels of one block."""

    field: Level
    tiling: Tiling

    def __call__(self, number: int, clock: Clock) -> int:
        core = self.tiling.box(number)
        outer = core.grown(1).cut_to(self.field.lattice.box)
        return count_folds(self.field.read(outer, slice(None)), self.field.lattice.part(outer), core.seen_from(outer))


@dataclasses.dataclass(frozen=True)
class Repair:
    """The task that repairs a field within a margin around one block. It gives the folds that are left there."""

    field: Level
    tiling: Tiling
    blocks: Sequence[int]
    margin: int
    folder: Path

    def __call__(self, turn: int, clock: Clock) -> tuple[float]:
        whole = self.field.lattice
        box = self.tiling.box(self.blocks[turn]).grown(self.margin).cut_to(whole.box)
        outer = box.grown(1).cut_to(whole.box)
        with clock("read"):
            vectors = self.field.read(outer, slice(None))
        # The change spans several files. It is stored first, so that a task that was killed can finish it.
        file = self.folder / f"{turn}.npz"
        if not file.exists():
            with clock("repair"):
                indices, values, folds = _change(vectors, whole.part(outer), box.seen_from(outer))
            with blaming(file):
                with (new := file.with_suffix(".new")).open("wb") as stream:
                    np.savez(stream, indices=indices, values=values, folds=folds)
                    stream.flush()
                    os.fsync(stream.fileno())
                new.rename(file)
        with blaming(file), np.load(file) as change:
            indices, folds = change["indices"], int(change["folds"])
            vectors[:, *indices] = change["values"]
        if indices.size:
            part = Box.of(indices.min(1) + outer.start, indices.max(1) + 1 + outer.start)
            with clock("write"):
                self.field.write(part, vectors[:, *part.within(outer)], slice(None))
        return (folds,)


def _run_in_turns(runner: Runner, output: Output, name: str, task: Repair) -> list[int]:
    """Tasks that touch one file go one after the other, and always in the same order. Gives each one's folds."""
    tiling = task.tiling
    reach = 2 * -(-(task.margin + 1) // tiling.side)
    turns = {block: turn for turn, block in enumerate(task.blocks)}

    def near(turn: int) -> list[int]:
        around = tiling.touching(tiling.box(task.blocks[turn]).grown(reach * tiling.side))
        return [turns[block] for block in around if block in turns]

    # Those that follow each other lie far apart, and so need not wait.
    order = np.lexsort(np.remainder([tiling.position(block) for block in task.blocks], reach + 1).T)
    ledger = output.ledger(name, (len(turns), 1))
    runner.blocks(name, task, ledger, order, near)
    return [int(folds) for folds in ledger[:, 0]]


def repair_folds(runner: Runner, output: Output, name: str, field: Level, tiling: Tiling, blocks: Sequence[int]) -> int:
    """In and around those blocks. Gives the number of voxels that still fold."""
    for margin in _MARGINS:
        if not blocks:
            return 0
        stage = f"{name}, folds within {margin}"
        with blaming(folder := output.work / stage):
            folder.mkdir(exist_ok=True)
        folds = _run_in_turns(runner, output, stage, Repair(field, tiling, blocks, margin, folder))
        blocks = list(itertools.compress(blocks, folds))
    # The repairs' boxes overlap, so their own counts would add up to too many.
    touched = {number for block in blocks for number in tiling.touching(tiling.box(block).grown(HALO + 1))}
    if not touched:
        return 0
    counts = runner.each(f"{name}, folds that remain", FoldCount(field, tiling), sorted(touched), len(touched))
    return sum(count for _, count in counts)
