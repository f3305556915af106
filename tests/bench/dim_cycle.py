"""Registers a dim, made cycle to one frame, to its mean, and with smoothness in time, and prints the errors in voxels.

The specimen and its motion are those of dim.py. Followed into each frame, a voxel of the reference should always meet
the same tissue. The errors are how far that tissue lies from the one met in frame 0, and from the mean of all frames'.
Further words go to `voxflow series`. It needs NumPy, SciPy and SimpleITK.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from common import positive, run
from dim import MARGIN, Array, motion, sampled, specimen

WAYS = ["", "--reference mean", "--smooth-time auto", "--cyclic", "--reference mean --cyclic"]


def errors_in(folder: Path, backs: list[Array]) -> tuple[float, float]:
    met = []
    for path, back in zip(sorted(folder.glob("field_*")), backs, strict=True):
        field = np.moveaxis(sitk.GetArrayFromImage(sitk.ReadImage(path))[..., ::-1], -1, 0)
        met.append(field + np.stack([sampled(component, field, 1) for component in back]))
    inner = np.array(met)[:, :, MARGIN:-MARGIN, MARGIN:-MARGIN, MARGIN:-MARGIN]
    return np.linalg.norm(inner[1:] - inner[0], axis=1).mean(), np.linalg.norm(
        inner - inner.mean(axis=0), axis=1
    ).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxflow", default="build/voxflow")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--frames", type=positive, default=12)
    parser.add_argument("--photons", type=float, default=2, help="in a voxel, on average")
    arguments, options = parser.parse_known_args()
    rng = np.random.default_rng(arguments.seed)
    scene, farthest = specimen(rng, 2.5), motion(rng)
    backs = [farthest * np.sin(2 * np.pi * frame / arguments.frames) for frame in range(arguments.frames)]
    errors = []
    with tempfile.TemporaryDirectory() as scratch:
        frames = [Path(scratch, f"frame{frame:03}.nii") for frame in range(arguments.frames)]
        for path, back in zip(frames, backs, strict=True):
            counts = rng.poisson(arguments.photons * np.maximum(sampled(scene, back, 3), 0))
            sitk.WriteImage(sitk.GetImageFromArray(counts.astype(np.uint16)), path)
        for number, way in enumerate(WAYS):
            folder = Path(scratch, str(number))
            cost = run([arguments.voxflow, "series", *frames, "-o", folder, "-q", *way.split(), *options])
            from_first, from_mean = errors_in(folder, backs)
            errors.append((from_first, from_mean))
            name = way or "frame 0"
            print(f"{name:26} {from_first:.3f} from frame 0, {from_mean:.3f} from the mean; {cost.cpu:.0f} CPU s")
    raise SystemExit(bool((np.array(errors[1:]) >= errors[0]).any()))


if __name__ == "__main__":
    main()
