"""Measures how the CPU path's `affine` and `solve` scale with the number of cores. Needs Linux and PoCL."""

import argparse
import os
import tempfile
from pathlib import Path

from common import median_registration, positive, run

LINE = "{:8} {:>5} {:>10} {:>9} {:>8} {:>8} {:>10} {:>6}"


def allowed_cores() -> list[list[int]]:
    """The hardware threads that this process may use, by core."""
    cores: dict[str, list[int]] = {}
    for processor in sorted(os.sched_getaffinity(0)):
        topology = Path(f"/sys/devices/system/cpu/cpu{processor}/topology/thread_siblings_list")
        # Some containers hide it.
        cores.setdefault(topology.read_text() if topology.exists() else str(processor), []).append(processor)
    return list(cores.values())


def counts(text: str) -> list[int]:
    return sorted(positive(word) for word in text.split(","))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixed", type=Path)
    parser.add_argument("moving", type=Path)
    parser.add_argument("--voxflow", default="build/voxflow", help="the program to time")
    parser.add_argument("--cores", type=counts, default="2,4,8,16", help="separated by commas")
    parser.add_argument("--presets", default="motion,auto", help="separated by commas")
    parser.add_argument("--repeats", type=positive, default=3, help="runs, of which the median counts")
    arguments = parser.parse_args()
    cores = allowed_cores()
    # Two threads of one core would make a slow baseline, so each core gives one before any gives a second.
    processors = [core[rank] for rank in range(max(map(len, cores))) for core in cores if rank < len(core)]
    usable = [count for count in arguments.cores if count <= len(processors)]
    if not usable:
        raise SystemExit(f"--cores: this process may use only {len(processors)}")
    print(LINE.format("preset", "cores", "affine ms", "solve ms", "both ms", "speed-up", "command s", "CPU s"))
    with tempfile.TemporaryDirectory() as scratch:
        for preset in arguments.presets.split(","):
            files = (arguments.fixed, arguments.moving, "-o", Path(scratch, "field.nii"))
            words = [arguments.voxflow, "register", *files, "--preset", preset, "--device", "cpu", "--quiet"]
            os.sched_setaffinity(0, processors)
            run(words)
            both = []
            for count in usable:
                os.sched_setaffinity(0, processors[:count])
                result = median_registration(words, arguments.repeats, {"POCL_MAX_PTHREAD_COUNT": str(count)})
                both.append(result.ms["affine"] + result.ms["solve"])
                stages = (f"{ms:.0f}" for ms in (result.ms["affine"], result.ms["solve"], both[-1]))
                whole = (f"{seconds:.2f}" for seconds in (result.cost.wall, result.cost.cpu))
                print(LINE.format(preset, count, *stages, f"{both[0] / both[-1]:.2f}x", *whole), flush=True)
    device = result.report["device"]
    print(f"{device['name']}, driver {device['driver']}: {len(processors)} hardware threads on {len(cores)} cores")


if __name__ == "__main__":
    main()
