"""Shows how far the score of each set moves when spacing, sampling or intensities change.

Options after -- go to voxflow.
"""

import csv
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
    upsampling: float = 1
    interpolator: int = sitk.sitkLinear


@dataclass(frozen=True)
class Score:
    value: float  # the mean landmark error in the original millimetres, or the mean Dice
    spread: float  # the standard deviation of the log Jacobian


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
    "linear*2": Change(10, upsampling=2),
    "spline*1.5": Change(10, upsampling=1.5, interpolator=sitk.sitkBSpline),
}
SPREAD_LIMIT_PERCENT = 25  # under upsampling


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


def write_upsampled(source: Path, change: Change, stem: Path) -> Path:
    """The same field of view."""
    image = sitk.ReadImage(source, sitk.sitkFloat32)
    size = np.round(change.upsampling * np.array(image.GetSize())).astype(int)
    steps = image.GetSize() / size
    grid = sitk.Image(size.tolist(), sitk.sitkUInt8)
    grid.SetDirection(image.GetDirection())
    grid.SetSpacing((steps * image.GetSpacing()).tolist())
    grid.SetOrigin(image.TransformContinuousIndexToPhysicalPoint(((steps - 1) / 2).tolist()))
    sitk.WriteImage(sitk.Resample(image, grid, interpolator=change.interpolator), stem.with_suffix(".nrrd"))
    return stem.with_suffix(".nrrd")


def spread_of(jacobian: Path) -> float:
    return float(np.log(sitk.GetArrayFromImage(sitk.ReadImage(jacobian)).clip(0.01)).std())


def manifest_row(case: Row, cases: Path, change: Change, folder: Path, name: str) -> Row:
    truth = "points" if case["fixed_truth"].endswith(".txt") else "labels"
    row = {"name": name, "preset": case["kind"]}
    for column in ("fixed", "moving", "fixed_truth", "moving_truth"):
        path = cases.resolve().parent / case[column]
        if change.upsampling != 1:
            if column in ("fixed", "moving"):
                path = write_upsampled(path, change, folder / f"{name}_{column}")
        elif column == "moving" or change.scale != 1:
            values = change.moving_values if column == "moving" else Change.moving_values
            path = write_changed(path, change.scale, values, folder / f"{name}_{column}")
        row[column.replace("truth", truth)] = str(path)
    return row


def scores_of_set(voxflow: str, options: list[str], cases: Path, group: str, preset: str) -> dict[str, Score]:
    """For each change, the means over the pairs. Without a preset, each pair gets that of its kind."""
    scores = defaultdict(list)
    for case in read_rows(cases, group, ("kind", "fixed_truth", "moving_truth")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            case["kind"] = preset or case["kind"]
            rows = [manifest_row(case, cases, change, folder, str(i)) for i, change in enumerate(CHANGES.values())]
            with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as manifest:
                csv.writer(manifest).writerows([rows[0].keys(), *(row.values() for row in rows)])
            flags = ["--coordinates", "lps", "--jacobian", "--quiet", *options]
            run([voxflow, "batch", folder / "manifest.csv", "-o", folder, *flags])
            with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as results:
                for (name, change), result in zip(CHANGES.items(), csv.DictReader(results), strict=True):
                    error = result.get("landmark_error_mm_after")
                    value = float(error) / change.scale if error else float(result["dice_after"])
                    scores[name].append((value, spread_of(folder / result["name"] / "jacobian.nii")))
    return {name: Score(*np.mean(values, axis=0)) for name, values in scores.items()}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", default="lung,liver,followup,contrast")
    parser.add_argument("--preset", default="", help="one preset for all pairs, such as auto; default each pair's kind")
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_intermixed_args()
    print("set".ljust(12), *(name.rjust(11) for name in CHANGES), "spread of the log Jacobian, upsampled")
    holds = True
    for group in arguments.sets.split(","):
        scores = scores_of_set(arguments.voxflow, arguments.options, arguments.cases, group, arguments.preset)
        plain = scores.pop("none")
        moves = {name: 100 * (score.value / plain.value - 1) for name, score in scores.items()}
        spreads = [100 * (scores[name].spread / plain.spread - 1) for name in scores if CHANGES[name].upsampling != 1]
        print(
            f"{group:12} {plain.value:11.3f}", *(f"{move:+10.2f}%" for move in (*moves.values(), *spreads)), flush=True
        )
        holds &= all(abs(move) < SPREAD_LIMIT_PERCENT for move in spreads)
        holds &= all(abs(move) < CHANGES[name].limit_percent for name, move in moves.items())
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
