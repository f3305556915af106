"""Times the template of many subjects, which it makes by bending and turning the given images at random."""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import positive, run
from scipy import ndimage, spatial
from templates import voxels

NODES = 32


def make_subject(voxflow: str, source: Path, number: int, folder: Path) -> Path:
    """Turned by about 3° around each axis, 3% larger or smaller, and bent by 1% of its size."""
    random = np.random.default_rng(number)
    image: Any = nibabel.load(source)
    grid = image.affine @ np.diag([*((np.array(image.shape) - 1) / (NODES - 1)), 1])
    points = (np.moveaxis(np.indices((NODES,) * 3), 0, -1) - (NODES - 1) / 2) @ grid[:3, :3].T
    linear = spatial.transform.Rotation.from_rotvec(random.normal(0, 0.05, 3)).as_matrix() * random.normal(1, 0.03)
    bends = ndimage.gaussian_filter(random.normal(size=points.shape), (3, 3, 3, 0), mode="wrap")
    in_ras = points @ (linear - np.eye(3)).T + bends * 0.01 * np.ptp(points) / bends.std()
    field: Any = nibabel.Nifti1Image((in_ras * [-1, -1, 1])[:, :, :, None].astype(np.float32), grid)
    field.header.set_intent("vector")
    field.header.set_xyzt_units("mm")
    field.to_filename(folder / f"bend_{number}.nii")
    subject = folder / f"subject_{number:03}.nii.gz"
    options: list[str | Path] = ["--reference", source, "--interpolation", "linear"]
    run([voxflow, "apply", folder / f"bend_{number}.nii", source, "-o", subject, *options])
    return subject


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to `voxflow template`.")
    parser.add_argument("images", type=Path, nargs="+", help="NIfTI volumes")
    parser.add_argument("--subjects", type=positive, default=100)
    parser.add_argument("--voxflow", default="build/voxflow", help="the program to time")
    arguments, options = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def make(number: int) -> Path:
            return make_subject(arguments.voxflow, arguments.images[number % len(arguments.images)], number, scratch)

        subjects = [make(0)]  # Alone, as it compiles the kernels.
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            subjects += pool.map(make, range(1, arguments.subjects))
        start = time.perf_counter()
        command = [arguments.voxflow, "template", *subjects, "-o", scratch / "out", *options]
        with subprocess.Popen(command) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit("voxflow template failed")
        print(
            f"{len(subjects)} subjects: {time.perf_counter() - start:.1f} s, "
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU-s, at most {usage.ru_maxrss / 1024:.0f} MiB of host memory",
            flush=True,
        )
        shape = voxels(scratch / "out/template.nii.gz").shape
        fields: list[Any] = [nibabel.load(field) for field in scratch.glob("out/fields/*.nii")]
        mean = sum(field.dataobj[:, :, shape[2] // 2].astype(float) for field in fields) / len(fields)
        length = np.linalg.norm(mean, axis=-1).mean()
        print(f"a template of {shape} voxels; in its middle slice, the mean of the fields is {length:.2g} mm")


if __name__ == "__main__":
    main()
