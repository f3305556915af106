"""Records what a released voxflow accepts and writes, for the tests beside this file.

Usage: python record_release.py PROGRAM NEW_FOLDER

release_0.1.0 comes from the program of commit 3de88ff. It stands for the files that users have, so it is never
recorded again with a later program.
"""

import itertools
import json
import math
import re
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

SIZE = (12, 11, 10)
SHIFT = (0.8, -0.5, 0.6)
POINTS = [(4.0, 4.0, 4.0), (7.0, 5.0, 3.5), (5.5, 6.5, 6.0)]

PAIR = "inputs/fixed.mha inputs/moving.mha"
BATCH = "batch inputs/study.csv -o batch --config stored/every_key.ini --warped"
# Each writes a JSON file in keys. The tests run them again.
RUNS = [
    f"register {PAIR} -o field.nii --warped warped.nii --inverse inverse.nii --jacobian jacobian.nii"
    " --affine-out affine.mat --report report.html --preview preview.png --init stored/affine.mat"
    " --fixed-mask inputs/fixed.mha --moving-mask inputs/moving.mha --log-energy --profile --json keys/register.json",
    f"register {PAIR} {PAIR} -o channels.nii --json keys/channels.json",
    "evaluate field.nii --fixed inputs/fixed.mha --moving inputs/moving.mha --inverse inverse.nii"
    " --fixed-labels inputs/labels.mha --moving-labels inputs/labels.mha --fixed-points inputs/fixed.csv"
    " --moving-points inputs/moving.csv --coordinates lps -o keys/evaluate.json",
    "jacobian field.nii --labels inputs/labels.mha --table keys/jacobian.json",
    "jacobian field.nii --log --labels inputs/labels.mha --table keys/log_jacobian.json",
    "strain field.nii --labels inputs/labels.mha --table keys/strain.json",
    "points field.nii inputs/fixed.csv --from fixed --coordinates lps -o keys/points.mrk.json",
    "bench --size 16 --repeats 1 --json > keys/bench.json",
]


def texture(x: float, y: float, z: float) -> float:
    return 4 + math.sin(0.7 * x + 0.2 * y) + math.sin(0.6 * y - 0.3 * z + 1) + math.sin(0.8 * z + 0.25 * x + 2)


def write_volume(file: Path, value: Callable[[float, float, float], float]) -> None:
    header = "NDims = 3\nBinaryData = True\nDimSize = {} {} {}\nElementSpacing = 1 1 1\n".format(*SIZE)
    header += "ElementType = MET_FLOAT\nElementDataFile = LOCAL\n"
    voxels = [value(x, y, z) for z, y, x in itertools.product(*map(range, reversed(SIZE)))]
    file.write_bytes(header.encode() + struct.pack(f"<{len(voxels)}f", *voxels))


def write_inputs(folder: Path) -> None:
    write_volume(folder / "fixed.mha", lambda x, y, z: texture(x + SHIFT[0], y + SHIFT[1], z + SHIFT[2]))
    write_volume(folder / "moving.mha", texture)
    write_volume(folder / "labels.mha", lambda x, y, z: (2 < x < 9 and 2 < y < 8) * (1 + (z > 4)))
    for name, share in ("fixed", 0), ("moving", 1):
        rows = [",".join(f"{x + share * u:g}" for x, u in zip(point, SHIFT, strict=True)) for point in POINTS]
        (folder / f"{name}.csv").write_text("\n".join(["x,y,z", *rows, ""]))
    (folder / "study.csv").write_text(
        "name,fixed,moving,fixed_labels,moving_labels,fixed_points,moving_points,coordinates\n"
        "p,fixed.mha,moving.mha,labels.mha,labels.mha,fixed.csv,moving.csv,lps\n"
    )


def without_this_machine(text: str) -> str:
    text = re.sub(r'("device": \{\s*"name": )"[^"]*"', r'\1"A device"', text)
    return re.sub(r'("(device|platform|driver)": )"[^"]*"', r'\1"A \2"', text)


class Recorder:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def run(self, line: str) -> str:
        arguments, _, output = line.partition(" > ")
        text = subprocess.check_output([self.program, *arguments.split()], cwd=self.folder, text=True)
        if output:
            (self.folder / output).write_text(text)
        return text

    def record_flags(self) -> None:
        """A line for each command. A flag that takes a value has one attached."""
        lines = []
        for command in re.findall(r"^  (\w+)  ", self.run("--help"), re.MULTILINE):
            listed = re.findall(r"^  (?:(-\w) \[ )?(--[\w-]+)(?: \])?( \S)?", self.run(f"{command} --help"), re.M)
            lines.append([command, *(flag + ("=1" if value else "") for _, flag, value in listed)])
            if shorts := [short + ("1" if value else "") for short, _, value in listed if short]:
                lines.append([command, *shorts])
        (self.folder / "flags.txt").write_text("".join(" ".join(line) + "\n" for line in lines))

    def record_transforms(self) -> None:
        """Each with the points as this release moved them through it."""
        for field, affine in ("field.nii", "affine.mat"), ("field.mha", "affine.tfm"), ("field.nrrd", "affine.txt"):
            self.run(f"register {PAIR} -o stored/{field} --align rigid --affine-out stored/{affine}")
        for kind, name in ("field", "field.nii"), ("affine", "affine.mat"):
            self.run(f"points stored/{name} inputs/fixed.csv --from fixed --coordinates lps -o stored/{kind}.mrk.json")

    def record_config(self, name: str, flags: str) -> None:
        """States every option, with the values that the release reports for it."""
        report = self.run(f"register {PAIR} -o field.nii {flags} --json /dev/stdout")
        options = json.loads(report)["options"]
        lines = ["format_version = 1", "# Every key of the release."]
        for key, value in options.items():
            text = json.dumps(value, separators=(",", ":")).strip('"[]').removesuffix(".0")
            lines.append(f"{key} = {text}")
        (self.folder / f"stored/{name}.ini").write_text("\n".join([*lines, ""]))
        (self.folder / f"stored/{name}.json").write_text(json.dumps(options, indent=2) + "\n")

    def record_batch(self) -> None:
        self.run(BATCH)
        report, record = self.folder / "batch/p/run.json", self.folder / "batch/p/done.json"
        size = report.stat().st_size
        report.write_text(without_this_machine(report.read_text()))
        record.write_text(record.read_text().replace(f'"run.json": "{size} ', f'"run.json": "{report.stat().st_size} '))

    def record(self) -> None:
        for name in "inputs", "stored", "keys":
            (self.folder / name).mkdir(parents=True)
        write_inputs(self.folder / "inputs")
        self.record_transforms()
        self.record_config("every_key", "--preset sliding --lambda 4 --warps 5,3")
        self.record_config("no_preset", "")
        self.record_batch()
        self.run("tune --size 16 -o stored/tuning.json")
        for line in RUNS:
            self.run(line)
        for file in [*self.folder.glob("keys/*"), self.folder / "stored/tuning.json"]:
            file.write_text(without_this_machine(file.read_text()))
        for scratch in filter(Path.is_file, list(self.folder.iterdir())):
            scratch.unlink()
        (self.folder / "runs.txt").write_text("\n".join([*RUNS, ""]))
        self.record_flags()


if __name__ == "__main__":
    Recorder(Path(sys.argv[1]).resolve(), Path(sys.argv[2])).record()
