"""Times whole commands from start to exit: a brain pair with few and with many outputs, and a series of frames."""

import filecmp
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import Pair, Words, argument_parser, json_from, median_of, positive, read_pairs, run
from large import shifts_in_slice, texture, write_cube

SIDE = 64
FEWEST_FRAMES = 4
PARTS = ("pair", "series")


def seconds_into(folder: Path, words: Words, repeats: int) -> float:
    """The median wall time of a command that fills an empty folder."""
    costs = []
    for _ in range(repeats):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        costs.append(run(words))
    return median_of(costs).wall


def time_pair(program: str, options: Words, pair: Pair, folder: Path, repeats: int) -> None:
    command: Words = [program, "register", pair.fixed, pair.moving, "--preset", "subjects", *options]
    few = {"-o": "field.nii"}
    many = {"-o": "field.nii.gz", "--warped": "warped.nii.gz", "--inverse": "inverse.nii.gz", "--report": "report.html"}
    for outputs in (few, many):
        words = [*command, *(word for flag, name in outputs.items() for word in (flag, str(folder / name)))]
        seconds_into(folder, words, 1)  # Fills the kernel cache.
        print(f"{pair.name} to {', '.join(outputs.values())}: {seconds_into(folder, words, repeats):.3f} s")


def write_frame(path: Path, strength: float) -> Path:
    steps = np.arange(SIDE, dtype=np.float32)
    shifts = (shifts_in_slice(SIDE, z) for z in range(SIDE))
    slices = (
        texture(steps + strength * x, steps + strength * y, z + strength * w) for z, (x, y, w) in enumerate(shifts)
    )
    write_cube(path, SIDE, "MET_SHORT", slices)
    return path


def time_series(program: str, options: Words, frames: list[Path], scratch: Path, repeats: int) -> bool:
    """Tells whether several frames at once give the files that one at a time gives."""

    def seconds(count: int, folder: Path, *more: str) -> float:
        words: Words = [program, "series", *frames[:count], "-o", folder, "--preset", "motion", *options, *more]
        return seconds_into(folder, words, repeats)

    alone, together = scratch / "alone", scratch / "together"
    start = seconds(FEWEST_FRAMES, alone)
    is_same = True
    for tracking in ((), ("--independent",)):
        times = seconds(len(frames), alone, *tracking, "--jobs", "1"), seconds(len(frames), together, *tracking)
        one, several = (1e3 * (each - start) / (len(frames) - FEWEST_FRAMES) for each in times)
        print(f"series {' '.join(tracking)}: {several:.1f} ms for each further frame, and {one:.1f} ms with --jobs 1")
        is_same &= all(filecmp.cmp(file, together / file.name, shallow=False) for file in alone.glob("[!.]*"))
    return is_same


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--frames", type=positive, default=100, help="that are timed")
    parser.add_argument("--repeats", type=positive, default=5)
    arguments = parser.parse_args()
    program, repeats, options = arguments.voxflow, arguments.repeats, ["--device", arguments.device, "--quiet"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if arguments.only != "series":
            time_pair(program, options, read_pairs(arguments.cases, "brain")[0], scratch / "pair", repeats)
        if arguments.only == "pair":
            return
        bench = json_from([program, "bench", "--json", "--size", str(SIDE), "--device", arguments.device])
        print(f"solve of one pair of {SIDE}^3: {1e3 * bench['seconds']['solve']:.2f} ms")
        cycle = [write_frame(scratch / f"{phase}.mha", 3 * np.sin(phase * np.pi / 10).item()) for phase in range(20)]
        frames = [cycle[frame % len(cycle)] for frame in range(FEWEST_FRAMES + arguments.frames)]
        run([program, "series", *frames[:FEWEST_FRAMES], "-o", scratch / "first", "--preset", "motion", *options])
        if not time_series(program, options, frames, scratch, repeats):
            raise SystemExit("the files depend on --jobs")


if __name__ == "__main__":
    main()
