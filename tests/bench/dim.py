"""Registers a made series at several photon counts, with no option, and prints the mean error in voxels.

The specimen is a cloud of blobs like stained nuclei. It moves smoothly by up to three voxels over the frames, and each
frame has its own shot noise. Further words go to `voxflow series`. It needs NumPy, SciPy and SimpleITK.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy import ndimage

SHAPE = (48, 80, 80)
FRAMES = 3
LONGEST_MOTION = 3.0
MARGIN = 6
LIMITS = {50.0: 0.1, 2.0: 0.2, 0.3: 0.4}

Array = NDArray[np.float64]


def specimen(rng: np.random.Generator, blob_sigma: float) -> Array:
    """Its mean is 1."""
    smooth = ndimage.gaussian_filter(rng.normal(size=SHAPE), blob_sigma)
    blobs: Array = 0.1 + np.maximum(smooth / smooth.std(), 0)
    blobs /= blobs.mean()
    return blobs


def motion(rng: np.random.Generator) -> Array:
    """From the last frame's voxels to the specimen's, as z, y and x."""
    place = np.indices(SHAPE)
    phases = rng.uniform(0, 2 * np.pi, (3, 1, 1, 1))
    field: Array = np.sin(2 * np.pi * place[[1, 2, 0]] / 100 + phases)
    return field * float(LONGEST_MOTION / np.linalg.norm(field, axis=0).max())


def sampled(volume: Array, field: Array, order: int) -> Array:
    moved: Array = ndimage.map_coordinates(volume, np.indices(SHAPE) + field, order=order, mode="nearest")
    return moved


def miss(found: Array, back: Array) -> float:
    """The true field undoes `back`, so following both must lead nowhere."""
    left = found + np.stack([sampled(component, found, 1) for component in back])
    return float(np.linalg.norm(left, axis=0)[(slice(MARGIN, -MARGIN),) * 3].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxflow", default="build/voxflow")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--blob-sigma", type=float, default=2.5, help="in voxels")
    arguments, options = parser.parse_known_args()
    rng = np.random.default_rng(arguments.seed)
    scene, last = specimen(rng, arguments.blob_sigma), motion(rng)
    backs = [last * frame / (FRAMES - 1) for frame in range(FRAMES)]
    missed = False
    for photons, limit in LIMITS.items():
        with tempfile.TemporaryDirectory() as folder:
            frames = [Path(folder, f"frame{frame}.nii") for frame in range(FRAMES)]
            for path, back in zip(frames, backs, strict=True):
                counts = rng.poisson(photons * np.maximum(sampled(scene, back, 3), 0))
                sitk.WriteImage(sitk.GetImageFromArray(counts.astype(np.uint16)), path)
            subprocess.run(
                [arguments.voxflow, "series", *frames, "-o", Path(folder, "out"), "-q", *options], check=True
            )
            fields = sorted(Path(folder, "out").rglob("field*"))[1 - FRAMES :]
            errors = [
                miss(np.moveaxis(sitk.GetArrayFromImage(sitk.ReadImage(path))[..., ::-1], -1, 0), back)
                for path, back in zip(fields, backs[1:], strict=True)
            ]
        print(f"{photons:4g} photons a voxel: {np.mean(errors):.3f} voxel, limit {limit}")
        missed |= bool(np.mean(errors) > limit)
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
