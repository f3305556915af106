"""Prints how far fields lie from the first one, and fails if any is too far."""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk

MOST_MEAN_VOXELS = 0.05


def main(reference: Path, *others: Path) -> int:
    first = sitk.ReadImage(str(reference))
    to_voxels = np.linalg.inv(np.reshape(first.GetDirection(), (3, 3)) * first.GetSpacing())
    failures = 0
    for other in others:
        difference = sitk.GetArrayFromImage(sitk.ReadImage(str(other))) - sitk.GetArrayFromImage(first)
        voxels = np.linalg.norm(difference @ to_voxels.T, axis=-1)
        print(f"{other.stem}: {voxels.mean():.2g} voxel from {reference.stem} on average, {voxels.max():.2g} at worst")
        failures += not voxels.mean() <= MOST_MEAN_VOXELS
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
