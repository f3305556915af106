"""Counts how many seeded random poses of a volume the affine stage recovers within half a voxel."""

import argparse
import itertools
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from common import run


def random_pose(image: sitk.Image, seed: int) -> sitk.Transform:
    """A turn of up to 30 degrees about the centre, and a shift of up to a quarter of the view along each axis."""
    random = np.random.default_rng(seed)
    size = np.array(image.GetSize())
    center = image.TransformContinuousIndexToPhysicalPoint(((size - 1) / 2).tolist())
    shift = np.reshape(image.GetDirection(), (3, 3)) @ (random.uniform(-0.25, 0.25, 3) * size * image.GetSpacing())
    angle = math.radians(random.uniform(0, 30))
    return sitk.VersorRigid3DTransform(random.normal(size=3).tolist(), angle, shift.tolist(), center)


def worst_corner_error(image: sitk.Image, found: list[list[float]], pose: sitk.Transform) -> float:
    """In voxels of the finest axis."""
    corners = map(image.TransformIndexToPhysicalPoint, itertools.product(*((0, n - 1) for n in image.GetSize())))
    worst = max(math.dist(np.dot(found, [*corner, 1]), pose.TransformPoint(corner)) for corner in corners)
    return worst / float(min(image.GetSpacing()))


def pose_errors(voxflow: str, folder: Path, image: sitk.Image, poses: int) -> Iterator[float]:
    fixed, moving, field, report = (folder / name for name in ("fixed.nii", "moving.nii", "field.nii", "run.json"))
    options = ["--align", "affine", "--affine-only", "--quiet"]
    background = float(sitk.GetArrayViewFromImage(image).min())
    sitk.WriteImage(image, moving)
    for seed in range(poses):
        pose = random_pose(image, seed)
        sitk.WriteImage(sitk.Resample(image, pose, sitk.sitkLinear, background), fixed)
        run([voxflow, "register", fixed, moving, "-o", field, "--json", report, *options])
        yield worst_corner_error(image, json.loads(report.read_text())["alignment"], pose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", type=Path)
    parser.add_argument("--voxflow", default="build/voxflow")
    parser.add_argument("--poses", type=int, default=100)
    arguments = parser.parse_args()
    image = sitk.ReadImage(arguments.volume, sitk.sitkFloat32)
    with tempfile.TemporaryDirectory() as folder:
        errors = list(pose_errors(arguments.voxflow, Path(folder), image, arguments.poses))
    recovered = sum(error <= 0.5 for error in errors)
    print(
        f"{recovered} of {len(errors)} within half a voxel; median {np.median(errors):.2f}, greatest {max(errors):.2f}"
    )
    sys.exit(0 if recovered >= 0.95 * len(errors) else 1)


if __name__ == "__main__":
    main()
