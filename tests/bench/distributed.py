"""Registers a made-up pair with voxflow-distributed, checks the field against the truth, and says where the time goes.

distributed.py FOLDER [--side 1280] [--specimen 1] [--type uint16] [--check-every 1] [--compare] [--kill] [OPTION...]

Further options go to `voxflow-distributed register`. FOLDER must be new or hold an earlier pair of this script, and
needs about 6 bytes for each voxel.
"""

import argparse
import dataclasses
import filecmp
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import tensorstore
import zarr
from numpy.typing import NDArray
from zarr.codecs import BloscCodec

Floats = NDArray[np.float32]
Ranges = Sequence[range]

PIECE = 128
WAVES = 32
MOST_ERROR = 0.05
# A seam shows if the error steps further between two blocks than between two planes within them.
MOST_SEAM_RATIO = 1.25
ESTIMATED_BYTES, ESTIMATED_GPUS = 10e12, 64


@dataclasses.dataclass(frozen=True)
class Phantom:
    """A cube of texture in the middle of an empty volume. The texture is a sum of products of waves."""

    side: int
    specimen: float
    dtype: str

    def shifts(self, z: Floats, y: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
        """Along z by [z], along y by [z, y], and along x by [z, x]: a wide bend, and a ripple for the fine levels."""

        def wave(places: Floats) -> Floats:
            share = places / (self.side - 1)
            ripples = max(round(self.side / 150), 1)
            return np.asarray(self.side / 128 * np.sin(2 * np.pi * share) + np.sin(2 * np.pi * ripples * share))

        tilt = np.cos(z / 90)[:, None]
        return wave(z), -wave(y) * tilt, wave(x) * tilt

    def inside(self, places: Floats) -> Floats:
        """1 within the specimen, 0 outside it, and a ramp of four voxels between."""
        distance = np.abs(places - (self.side - 1) / 2)
        return np.asarray(np.clip((self.specimen * self.side / 2 + 4 - distance) / 4, 0, 1))

    def values(self, ranges: Ranges, is_fixed: bool) -> NDArray[Any] | None:
        z, y, x = (np.array(each, np.float32) for each in ranges)
        shifts = self.shifts(z, y, x)
        places = [place + shift * is_fixed for place, shift in zip((z, y, x), shifts, strict=True)]
        if not all(self.inside(place).any() for place in places):
            return None
        random = np.random.default_rng(1)
        lengths = np.geomspace(6, max(self.side * self.specimen / 6, 12), WAVES) * random.uniform(1, 2, (3, WAVES))
        rates, phases = (2 * np.pi / lengths).astype(np.float32), random.uniform(0, 7, (3, WAVES)).astype(np.float32)
        along_z, along_y, along_x = (
            np.sin(place[..., None] * rate + phase) for place, rate, phase in zip(places, rates, phases, strict=True)
        )
        # A first wave that is constant lifts the specimen off the background.
        along_z[..., 0], along_y[..., 0], along_x[..., 0] = 16, 1, 1
        for waves, place in zip((along_z, along_y, along_x), places, strict=True):
            waves *= self.inside(place)[..., None]
        return np.asarray((along_y * (100 * along_z[:, None])) @ along_x.transpose(0, 2, 1)).astype(self.dtype)


def opened(path: Path) -> Any:
    context = {"data_copy_concurrency": {"limit": 1}, "file_io_sync": False}
    return tensorstore.open({"driver": "zarr3", "kvstore": f"file://{path}", "context": context}).result()


def slices_of(ranges: Ranges) -> tuple[slice, ...]:
    return tuple(slice(each.start, each.stop) for each in ranges)


def write_piece(job: tuple[Phantom, Path, Ranges]) -> None:
    phantom, folder, ranges = job
    for name in ("fixed", "moving"):
        if (values := phantom.values(ranges, name == "fixed")) is not None:
            opened(folder / f"{name}.zarr")[slices_of(ranges)].write(values).result()


def make_pair(pool: ProcessPoolExecutor, phantom: Phantom, folder: Path) -> None:
    mark = folder / "phantom.json"
    if not mark.exists() and folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} holds other files; name a new folder")
    for name in ("result", "killed"):
        shutil.rmtree(folder / name, ignore_errors=True)
    if mark.exists() and json.loads(mark.read_text()) == dataclasses.asdict(phantom):
        return
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text("null")
    for name in ("fixed", "moving"):
        zarr.create_array(
            folder / f"{name}.zarr",
            shape=(phantom.side,) * 3,
            dtype=phantom.dtype,
            chunks=(64,) * 3,
            shards=(PIECE,) * 3,
            compressors=BloscCodec(cname="lz4", shuffle="bitshuffle"),
            overwrite=True,
        )
    cuts = [range(start, min(start + PIECE, phantom.side)) for start in range(0, phantom.side, PIECE)]
    list(pool.map(write_piece, ((phantom, folder, ranges) for ranges in product(cuts, repeat=3)), chunksize=4))
    mark.write_text(json.dumps(dataclasses.asdict(phantom)))


def check_piece(job: tuple[Phantom, Path, Ranges, int]) -> NDArray[np.float64]:
    """The steepest slope; then sums and counts of the error, of its steps between blocks, and of its other steps."""
    phantom, field, ranges, block = job
    found: Floats = opened(field)[:, *slices_of(ranges)].read().result()
    steepest = max(sum(np.abs(np.diff(part, axis=axis)).max() for axis in range(3)) for part in found)
    figures = np.array([steepest, 0, 0, 0, 0, 0, 0], np.float64)
    places = [np.array(each, np.float32) for each in ranges]
    kept = [np.flatnonzero(phantom.inside(place) == 1) for place in places]
    if min(map(len, kept)) < 2:
        return figures
    z, y, x = places = [place[rows] for place, rows in zip(places, kept, strict=True)]
    error = found[:, *(slice(rows[0], rows[-1] + 1) for rows in kept)]
    along_z, along_y, along_x = phantom.shifts(z, y, x)
    error[0] -= along_z[:, None, None]
    error[1] -= along_y[:, :, None]
    error[2] -= along_x[:, None, :]
    lengths = np.sqrt(np.einsum("c...,c...->...", error, error))
    figures[1:3] = lengths.sum(dtype=np.float64), lengths.size
    for axis, place in enumerate(places):
        steps = np.abs(np.diff(error, axis=axis + 1)).mean(tuple({0, 1, 2, 3} - {axis + 1}))
        is_seam = place[1:] % block == 0
        figures[3:] += steps[is_seam].sum(), is_seam.sum(), steps[~is_seam].sum(), (~is_seam).sum()
    return figures


def check_field(pool: ProcessPoolExecutor, phantom: Phantom, field: Path, block: int, every: int) -> bool:
    # The pieces overlap by one voxel, so that every step lies in one.
    cuts = [range(max(start - 1, 0), min(start + PIECE, phantom.side)) for start in range(0, phantom.side, PIECE)]
    pieces = list(product(cuts, repeat=3))
    chosen = [pieces[at] for at in np.random.default_rng(1).permutation(len(pieces))[::every]]
    rows = np.array(list(pool.map(check_piece, ((phantom, field, ranges, block) for ranges in chosen), chunksize=4)))
    steepest, totals = rows[:, 0].max(), rows[:, 1:].sum(0)
    error, at_seams, elsewhere = totals[::2] / totals[1::2]
    print(f"checked {len(chosen)} of {len(pieces)} pieces: {error:.4f} voxel from the truth (mean, in the specimen)")
    print(f"  the error steps by {at_seams:.5f} voxel between blocks, and by {elsewhere:.5f} within them")
    print(f"  a component's slopes add up to at most {steepest:.2f}; below 1, nothing can fold")
    return bool(error <= MOST_ERROR and at_seams <= MOST_SEAM_RATIO * elsewhere and steepest < 1)


def command(folder: Path, name: str, options: Sequence[str]) -> list[str]:
    files = [str(folder / file) for file in ("fixed.zarr", "moving.zarr", name)]
    return [sys.executable, "-m", "voxflow.distributed", "register", *files[:2], "-o", files[2], *options]


def files_in(folder: Path) -> Iterator[Path]:
    return (file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file())


def describe(report: dict[str, Any], seconds: float, phantom: Phantom, result: Path) -> None:
    pair_bytes = 2 * phantom.side**3 * np.dtype(phantom.dtype).itemsize
    finest, device = report["levels"][-1], report["coarsest"]["device"]["name"]
    print(
        f"{phantom.side}^3 {phantom.dtype}, a pair of {pair_bytes / 1e9:.2f} GB, on {device}: "
        f"{seconds:.1f} s, verdict {report['verdict']['grade']}, {report['folded_voxels']} folds\n"
        f"  {finest['solved_blocks']} of {finest['blocks']} blocks of {finest['block']}^3 solved with "
        f"{finest['options']['preset']}; a worker had at most {report['peak_worker_bytes'] / 1e6:.0f} MB; "
        f"the output takes {sum((result / file).stat().st_size for file in files_in(result)) / 1e9:.2f} GB"
    )
    print(
        f"  {'stage':<22}{'tasks':>6}{'wall s':>8}  seconds of all tasks; 'register' includes the wait for the device"
    )
    for stage in report["stages"]:
        parts = ", ".join(f"{part} {spent:.1f}" for part, spent in stage["task_seconds"].items())
        print(f"  {stage['name']:<22}{stage['tasks']:>6}{stage['seconds']:>8.1f}  {parts}")
    if phantom.specimen == 1:
        growing = sum(stage["seconds"] for stage in report["stages"] if stage["tasks"] > 1)
        hours = growing * ESTIMATED_BYTES / pair_bytes / ESTIMATED_GPUS / 3600
        print(f"  ESTIMATE, if storage keeps up: {hours:.2g} h for a pair of 10 TB on {ESTIMATED_GPUS} such hosts")


def check_against_register(folder: Path, preset: str) -> bool:
    import voxflow

    names = "fixed.zarr", "moving.zarr", "result/field.ome.zarr/0"
    fixed, moving, found = (opened(folder / name).read().result() for name in names)
    distance = np.linalg.norm(found - voxflow.register(fixed, moving, preset=preset).field, axis=0).mean()
    print(f"the field is {distance:.4f} voxel from that of register (mean)")
    return bool(distance <= MOST_ERROR)


def await_share(run: "subprocess.Popen[bytes]", ledger: Path, share: float) -> None:
    """Until that share of the blocks is done."""
    while run.poll() is None:
        with suppress(FileNotFoundError):
            if np.mean(~np.isnan(np.load(ledger)[:, 0])) >= share:
                return
        time.sleep(0.05)
    sys.exit("the run ended before it could be killed")


def check_kills(folder: Path, options: Sequence[str]) -> bool:
    """Kills the workers on the finest level, later the whole run, and resumes it."""
    words, ledger = command(folder, "killed", options), folder / "killed/work/level 0.npy"
    with subprocess.Popen(words, start_new_session=True) as run:
        try:
            await_share(run, ledger, 0.2)
            workers = [child for child in psutil.Process(run.pid).children() if "spawn_main" in str(child.cmdline())]
            for worker in workers:
                worker.kill()
            await_share(run, ledger, 0.6)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
    subprocess.run(words, check=True)
    stages = json.loads((folder / "killed/report.json").read_text())["stages"]
    one, other = (folder / name / "field.ome.zarr" for name in ("result", "killed"))
    files = list(files_in(one))
    is_same = files == list(files_in(other)) and all(filecmp.cmp(one / f, other / f, shallow=False) for f in files)
    print(
        f"after killing {len(workers)} worker(s) and then the run, it resumed with {stages[0]['tasks']} tasks of "
        f"'{stages[0]['name']}'; the field's {len(files)} files are {'the same' if is_same else 'NOT the same'}"
    )
    return bool(workers) and stages[0]["name"] == "level 0" and is_same


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--side", type=int, default=1280)
    parser.add_argument("--specimen", type=float, default=1, help="its side, as a share of the volume's")
    parser.add_argument("--type", default="uint16")
    parser.add_argument("--check-every", type=int, default=1, help="checks only one in so many pieces of the field")
    parser.add_argument("--preset", default="auto")
    parser.add_argument("--compare", action="store_true", help="also registers the pair whole, in memory")
    parser.add_argument("--kill", action="store_true", help="runs it again with kills, and compares the bits")
    arguments, options = parser.parse_known_args()
    options += ["--preset", arguments.preset]
    phantom, folder = Phantom(arguments.side, arguments.specimen, arguments.type), arguments.folder.absolute()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    cores = 1 if phantom.side < 256 else len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        started = time.monotonic()
        make_pair(pool, phantom, folder)
        print(f"the pair was ready in {time.monotonic() - started:.1f} s", flush=True)
        started = time.monotonic()
        subprocess.run(command(folder, "result", options), check=True)
        seconds, report = time.monotonic() - started, json.loads((folder / "result/report.json").read_text())
        if "blocks" not in report["levels"][-1]:
            sys.exit("the pair was solved whole; choose a larger --side or a smaller --block")
        describe(report, seconds, phantom, folder / "result")
        print(f"  the disk has {shutil.disk_usage(folder).free / 1e9:.1f} GB left", flush=True)
        field, block = folder / "result/field.ome.zarr/0", report["levels"][-1]["block"]
        is_right = check_field(pool, phantom, field, block, arguments.check_every) and report["folded_voxels"] == 0
    is_right = is_right and (not arguments.compare or check_against_register(folder, arguments.preset))
    sys.exit(0 if is_right and (not arguments.kill or check_kills(folder, options)) else 1)


if __name__ == "__main__":
    main()
