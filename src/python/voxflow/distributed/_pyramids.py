"""From one level of a pyramid to the next, in both directions."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Level, chunk_side, create_level
from ._geometry import Box, Floats, Lattice, Tiling
from ._outputs import Output
from ._runner import Clock, Runner
from ._volumes import Volume

_SMALLEST_LEVEL = 64**3


def _factors(fine: Lattice, coarse: Lattice) -> NDArray[np.int64]:
    return np.rint(np.divide(coarse.spacing, fine.spacing)).astype(np.int64)


def _sums(values: NDArray[Any], factors: Sequence[int]) -> NDArray[Any]:
    """Over pairs along each axis whose factor is 2. A voxel without a partner counts twice."""
    for axis in np.flatnonzero(np.equal(factors, 2)):
        rows = np.moveaxis(values, axis, 0)
        rows = np.concatenate([rows, rows[-1:]]) if len(rows) % 2 else rows
        values = np.moveaxis(np.add(rows[::2], rows[1::2], dtype=np.result_type(values, np.float32)), 0, axis)
    return values


def means(values: NDArray[Any], factors: Any) -> NDArray[Any]:
    """Of the voxels that are not missing."""
    sums = _sums(values, factors)
    if np.isfinite(sums).all():
        return np.asarray(sums / float(np.prod(factors)))
    is_present = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(_sums(np.where(is_present, values, 0), factors) / _sums(is_present, factors))


def rounded(vectors: Floats, lattice: Lattice) -> Floats:
    """In place, to a power of two that is at most 1/512 voxel. The digits below are noise, and would not compress."""
    step = np.float32(2 ** np.floor(np.log2(lattice.finest / 512)))
    vectors *= 1 / step
    np.rint(vectors, out=vectors)
    vectors *= step
    vectors += 0  # No negative zero, which would keep an empty chunk from being left out.
    return vectors


def raised(vectors: Floats, coarse: Lattice, fine: Lattice) -> Floats:
    """Linear interpolation, which goes on beyond the outermost voxels so that a turn stays a turn there."""
    for axis in (2, 1, 0):
        count = coarse.shape[axis]
        indices = (fine.axis(axis) - coarse.origin[axis]) / coarse.spacing[axis]
        below = np.clip(np.floor(indices), 0, max(count - 2, 0)).astype(np.intp)
        result = np.diff(vectors, axis=axis + 1) if count > 1 else np.zeros_like(vectors)
        result = result.take(below, axis + 1)
        result *= (indices - below).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        result += vectors.take(below, axis + 1)
        vectors = result
    return vectors


def field_around(field: Level, lattice: Lattice) -> tuple[Floats, Lattice]:
    """The part of a stored field that interpolation on `lattice` needs."""
    box = field.lattice.nearest(lattice.corners(), 1)
    return field.read(box, slice(None)), field.lattice.part(box)


@dataclasses.dataclass(frozen=True)
class Reduction:
    """The task that fills one block of `target` from the next finer level."""

    source: Level
    channels: Sequence[int]
    target: Level
    tiling: Tiling
    holds: str = "intensities"
    """Or `labels`, which must not be blended, or `vectors`."""

    def __call__(self, number: int, clock: Clock) -> tuple[float]:
        box, factors = self.tiling.box(number), _factors(self.source.lattice, self.target.lattice)
        for place, channel in enumerate(self.channels):
            result = np.empty(box.shape, self.target.dtype)
            for slab in box.slabs(chunk_side(self.tiling.side)):
                with clock("read"):
                    finer = Box.of(factors * slab.start, factors * slab.stop).cut_to(self.source.lattice.box)
                    values = self.source.read(finer, channel)
                with clock("reduce"):
                    if self.holds == "labels":
                        result[slab.within(box)] = values[:: factors[0], :: factors[1], :: factors[2]]
                    else:
                        reduced = means(values, factors)
                        result[slab.within(box)] = reduced if result.dtype.kind == "f" else _whole(reduced, result)
            with clock("write"):
                is_field = self.holds == "vectors"
                self.target.write(box, rounded(result, self.source.lattice) if is_field else result, place)
        return (0,)


def _whole(values: NDArray[Any], like: NDArray[Any]) -> NDArray[Any]:
    # The greatest 64-bit integers round up as floats, and would then overflow.
    return np.asarray(np.minimum(np.rint(values), np.nextafter(np.iinfo(like.dtype).max + 1.0, 0)))


def _reduce(runner: Runner, output: Output, name: str, task: Reduction) -> Level:
    runner.blocks(name, task, output.ledger(name, (len(task.tiling), 1)))
    return task.target


def _follows(level: Lattice, finer: Lattice) -> bool:
    """Many stored pyramids never halve z. Once z is the finest axis, their levels are of no use to the solver."""
    return level.finest > 1.4 * finer.finest and max(np.divide(level.spacing, finer.spacing)) < 2.6


def input_pyramid(
    runner: Runner,
    output: Output,
    role: str,
    volume: Volume,
    channel: int,
    block: int,
    is_last: Callable[[Lattice, int], bool],
) -> list[tuple[Level, int]]:
    """Each level with the channel to read from it, finest first: those that are stored, and others where they lack."""
    levels = [(volume.levels[0], channel)]
    while not is_last((finer := levels[-1][0]).lattice, len(levels) - 1):
        stored = next((level for level in volume.levels if _follows(level.lattice, finer.lattice)), None)
        if stored is not None:
            levels.append((stored, channel))
            continue
        name, lattice = f"{role} pyramid {len(levels)}", finer.lattice.halved()
        # Whole numbers would soon round sparse spots away, but floats would make the first level large.
        dtype = finer.dtype if len(levels) == 1 and finer.missing is None else np.result_type(finer.dtype, np.float32)
        target = create_level(output.work / name, lattice, 1, dtype, block)
        task = Reduction(finer, [levels[-1][1]], target, Tiling(lattice.shape, block))
        levels.append((_reduce(runner, output, name, task), 0))
    return levels


def output_pyramid(
    runner: Runner, output: Output, name: str, finest: Level, block: int, holds: str, fill: float = 0
) -> list[Lattice]:
    """Adds the coarser levels beside `finest`."""
    levels = [finest]
    while (finer := levels[-1]).lattice.box.voxels > _SMALLEST_LEVEL:
        lattice, path = finer.lattice.halved(), Path(finest.path).with_name(str(len(levels)))
        target = create_level(path, lattice, finer.channels, finer.dtype, block, fill)
        task = Reduction(finer, range(finer.channels), target, Tiling(lattice.shape, block), holds)
        levels.append(_reduce(runner, output, f"{name} pyramid {len(levels)}", task))
    return [level.lattice for level in levels]
