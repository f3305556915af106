"""Shows how far the score of each set moves when spacing or intensities change. Options after -- go to voxflow."""

import csv
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from common import argument_parser, read_rows, run

Voxels = Any  # a NumPy array [z, y, x]
Row = dict[str, str]


@dataclass(frozen=True)
class Change:
    limit_percent: float
    scale: float = 1
    moving_values: Callable[[Voxels], Voxels] = lambda voxels: voxels


def bias(shape: Callable[[Voxels, Voxels, Voxels], Voxels]) -> Change:
    """`shape` takes coordinates from -1 to 1 and gives values from -1 to 1, for a factor from 0.7 to 1.3."""

    def biased(voxels: Voxels) -> Voxels:
        z, y, x = np.meshgrid(*(np.linspace(-1, 1, count) for count in voxels.shape), indexing="ij", sparse=True)
        return voxels * (1 + 0.3 * shape(x, y, z))

    return Change(5, moving_values=biased)


CHANGES = {
    "none": Change(0),
    "spacing/100": Change(1, scale=0.01),
    "spacing*100": Change(1, scale=100),
    "gain+offset": Change(5, moving_values=lambda voxels: 3 * voxels + 200),
    "sine-x": bias(lambda x, y, z: np.sin(np.pi / 2 * x)),
    "ramp-y": bias(lambda x, y, z: -y),
    "ramp-z": bias(lambda x, y, z: z),
    "diagonal": bias(lambda x, y, z: (y - x + z) / 3),
    "dome": bias(lambda x, y, z: 2 * np.exp(-(x * x + y * y + z * z)) - 1),
    "wave": bias(lambda x, y, z: np.sin(2.5 * x + 1) * np.cos(2 * y - 0.5)),
}


def write_changed(source: Path, scale: float, values: Callable[[Voxels], Voxels], stem: Path) -> Path:
    """A volume, a label map or a list of points."""
    if source.suffix == ".txt":
        np.savetxt(stem.with_suffix(".txt"), scale * np.loadtxt(source))
        return stem.with_suffix(".txt")
    image = sitk.ReadImage(source, sitk.sitkFloat32)
    changed = sitk.GetImageFromArray(values(sitk.GetArrayFromImage(image)).astype(np.float32))
    changed.SetDirection(image.GetDirection())
    changed.SetSpacing([scale * length for length in image.GetSpacing()])
    changed.SetOrigin([scale * length for length in image.GetOrigin()])
    sitk.WriteImage(changed, stem.with_suffix(".nrrd"))
    return stem.with_suffix(".nrrd")


def manifest_row(case: Row, cases: Path, change: Change, folder: Path, name: str) -> Row:
    truth = "points" if case["fixed_truth"].endswith(".txt") else "labels"
    row = {"name": name, "preset": case["kind"]}
    for column in ("fixed", "moving", "fixed_truth", "moving_truth"):
        path = cases.resolve().parent / case[column]
        if column == "moving" or change.scale != 1:
            values = change.moving_values if column == "moving" else Change.moving_values
            path = write_changed(path, change.scale, values, folder / f"{name}_{column}")
        row[column.replace("truth", truth)] = str(path)
    return row


def scores_of_set(voxflow: str, options: list[str], cases: Path, group: str) -> dict[str, float]:
    """For each change, the mean landmark error in the original millimetres, or the mean Dice."""
    scores = defaultdict(list)
    for case in read_rows(cases, group, ("kind", "fixed_truth", "moving_truth")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            rows = [manifest_row(case, cases, change, folder, str(i)) for i, change in enumerate(CHANGES.values())]
            with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as manifest:
                csv.writer(manifest).writerows([rows[0].keys(), *(row.values() for row in rows)])
            run([voxflow, "batch", folder / "manifest.csv", "-o", folder, "--coordinates", "lps", "--quiet", *options])
            with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as results:
                for (name, change), result in zip(CHANGES.items(), csv.DictReader(results), strict=True):
                    error = result.get("landmark_error_mm_after")
                    scores[name].append(float(error) / change.scale if error else float(result["dice_after"]))
    return {name: statistics.mean(values) for name, values in scores.items()}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", default="lung,liver,followup,contrast")
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_intermixed_args()
    print("set".ljust(12), *(name.rjust(11) for name in CHANGES))
    holds = True
    for group in arguments.sets.split(","):
        scores = scores_of_set(arguments.voxflow, arguments.options, arguments.cases, group)
        plain = scores.pop("none")
        moves = {name: 100 * (score / plain - 1) for name, score in scores.items()}
        print(f"{group:12} {plain:11.3f}", *(f"{move:+10.2f}%" for move in moves.values()), flush=True)
        holds &= all(abs(move) < CHANGES[name].limit_percent for name, move in moves.items())
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
