"""What guidance does for real pairs: python tests/bench/guidance.py CASES.csv landmarks|labels|rigid|incompressible

CASES.csv also needs the columns fixed_truth and moving_truth: lists of points in LPS millimetres, or label maps.
Options that this script does not know go to `voxflow register`. It needs SimpleITK and NumPy.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from common import Words, argument_parser, read_rows, run
from numpy.typing import NDArray

BONE_ABOVE_HU = 200
HEART_MUSCLE = 2

Values = NDArray[np.float64]
Figures = dict[str, float]


class Case:
    def __init__(self, row: dict[str, str], folder: Path, scratch: Path, command: Words) -> None:
        self.fixed, self.moving, self.fixed_truth, self.moving_truth = (
            folder / row[column] for column in ("fixed", "moving", "fixed_truth", "moving_truth")
        )
        self.scratch, self.command = scratch, command
        self.folded_voxels = 0

    def register(self, *guidance: str | Path) -> sitk.Image:
        field, report = self.scratch / "field.nii", self.scratch / "run.json"
        run([*self.command, self.fixed, self.moving, "-o", field, "--json", report, "--quiet", *guidance])
        self.folded_voxels += json.loads(report.read_text())["folded_voxels"]
        return sitk.ReadImage(str(field), sitk.sitkVectorFloat64)

    def saved(self, image: sitk.Image, name: str) -> Path:
        sitk.WriteImage(image, str(self.scratch / name))
        return self.scratch / name

    def landmark_errors(self, field: sitk.Image) -> Values:
        transform = sitk.DisplacementFieldTransform(sitk.Image(field))
        moved = [transform.TransformPoint(point) for point in np.loadtxt(self.fixed_truth)]
        return np.asarray(np.linalg.norm(moved - np.loadtxt(self.moving_truth), axis=1))

    def dice(self, field: sitk.Image, counts: Callable[[int], bool] = lambda _: True) -> float:
        """The mean over the labels that both maps have."""
        fixed, moving = sitk.ReadImage(str(self.fixed_truth)), sitk.ReadImage(str(self.moving_truth))
        warped = sitk.Resample(
            moving, fixed, sitk.DisplacementFieldTransform(sitk.Image(field)), sitk.sitkNearestNeighbor
        )
        one, other = sitk.GetArrayFromImage(fixed), sitk.GetArrayFromImage(warped)
        shared = filter(counts, np.intersect1d(one[one > 0], sitk.GetArrayFromImage(moving)))
        return float(
            np.mean([2 * np.sum(other[one == n] == n) / (np.sum(one == n) + np.sum(other == n)) for n in shared])
        )


def jacobians(field: sitk.Image, mask: sitk.Image) -> Values:
    """By central differences, within the mask."""
    vectors, inside = sitk.GetArrayFromImage(field), sitk.GetArrayFromImage(mask) > 0
    per_voxel = np.stack([np.gradient(vectors, axis=axis)[inside] for axis in (2, 1, 0)], axis=-1)
    voxel = np.reshape(field.GetDirection(), (3, 3)) * field.GetSpacing()
    return np.asarray(np.linalg.det(voxel + per_voxel) / np.linalg.det(voxel))


def by_landmarks(case: Case) -> Figures:
    """The first, third, fifth and so on guide."""
    lists = case.scratch / "fixed.txt", case.scratch / "moving.txt"
    for source, target in zip((case.fixed_truth, case.moving_truth), lists, strict=True):
        np.savetxt(target, np.loadtxt(source)[::2])
    plain = case.landmark_errors(case.register())
    guided = case.landmark_errors(
        case.register("--fixed-points", lists[0], "--moving-points", lists[1], "--coordinates", "lps")
    )
    return {
        "guides_plain": plain[::2].mean(),
        "guides": guided[::2].mean(),
        "worst_guide": guided[::2].max(),
        "others_plain": plain[1::2].mean(),
        "others": guided[1::2].mean(),
    }


def by_labels(case: Case) -> Figures:
    def is_even(label: int) -> bool:
        return label % 2 == 0

    maps = [sitk.ReadImage(str(path), sitk.sitkInt32) for path in (case.fixed_truth, case.moving_truth)]
    odd = [case.saved(labels * (labels % 2), f"odd_{side}.nii") for side, labels in enumerate(maps)]
    plain = case.register()
    by_all = case.register("--fixed-labels", case.fixed_truth, "--moving-labels", case.moving_truth)
    by_odd = case.register("--fixed-labels", odd[0], "--moving-labels", odd[1])
    return {
        "all_plain": case.dice(plain),
        "all": case.dice(by_all),
        "roughness": np.log(jacobians(by_all, maps[0])).std(),
        "even_plain": case.dice(plain, is_even),
        "even_by_odd": case.dice(by_odd, is_even),
    }


def with_mask(case: Case, flag: str, mask: sitk.Image, score: Callable[[sitk.Image], float]) -> Figures:
    figures: Figures = {}
    for suffix, field in ("_plain", case.register()), ("", case.register(flag, case.saved(mask, "mask.nii"))):
        inside = jacobians(field, mask)
        figures |= {
            f"score{suffix}": score(field),
            f"within_2_percent{suffix}": float(np.mean(np.abs(inside - 1) <= 0.02)),
            f"jacobian_spread{suffix}": inside.std(),
        }
    return figures


def by_rigid_bones(case: Case) -> Figures:
    bones = sitk.ReadImage(str(case.fixed)) > BONE_ABOVE_HU
    return with_mask(case, "--rigid-mask", bones, lambda field: case.landmark_errors(field).mean())


def by_incompressible_muscle(case: Case) -> Figures:
    muscle = sitk.ReadImage(str(case.fixed_truth)) == HEART_MUSCLE
    return with_mask(case, "--incompressible-mask", muscle, case.dice)


TRIALS = {
    "landmarks": (by_landmarks, "liver"),
    "labels": (by_labels, "torso"),
    "rigid": (by_rigid_bones, "lung"),
    "incompressible": (by_incompressible_muscle, "heart"),
}


def show(name: str, figures: Figures) -> None:
    print(f"{name:12}", *(f"{key} {value:.3f}" for key, value in figures.items()), sep="  ", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--set", help="by default liver, torso, lung or heart, in the order of the trials")
    arguments, options = parser.parse_known_args()
    trial, usual_set = TRIALS[arguments.trial]
    results = []
    for row in read_rows(arguments.cases, arguments.set or usual_set, ("fixed_truth", "moving_truth")):
        with tempfile.TemporaryDirectory() as scratch:
            case = Case(row, arguments.cases.resolve().parent, Path(scratch), [arguments.voxflow, "register", *options])
            results.append(trial(case) | {"folded_voxels": case.folded_voxels})
        show(row["case"], results[-1])
    show("mean", {key: float(np.mean([figures[key] for figures in results])) for key in results[0]})


if __name__ == "__main__":
    main()
