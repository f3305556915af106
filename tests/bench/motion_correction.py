"""Moves a real volume by known rigid motions, corrects the series with --affine-only, and prints the errors and times.

The frames have 96×96×60 voxels of 2.5 mm, so the volume should be a head with finer ones. Each frame is shifted and
turned at random, and gets its own noise. Further words go to `voxflow series`. It needs NumPy, SciPy and nibabel.
"""

import argparse
import csv
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import median_of, positive, run
from numpy.typing import NDArray
from scipy import ndimage, spatial

SIZE, SPACING = np.array([96, 96, 60]), 2.5
NOISE = 0.03
LIMIT = 0.05
TO_RAS = np.diag([-1.0, -1, 1, 1])
ANTS_METRICS = {"GC": "1,1,Random,0.2", "MI": "1,32,Regular,0.2"}

Array = NDArray[np.float64]
Rotation = spatial.transform.Rotation


def load(path: Path) -> Any:
    return nibabel.load(path)


def save(values: NDArray[Any], path: Path) -> None:
    """The grid's axes are L, P and S, and its centre is the origin."""
    to_world = np.diag([SPACING, SPACING, SPACING, 1])
    to_world[:3, 3] = -SPACING * (SIZE - 1) / 2
    writer: Any = nibabel.Nifti1Image
    writer(values, TO_RAS @ to_world).to_filename(path)


def grid_points() -> Array:
    points: Array = SPACING * (np.indices(tuple(SIZE)).reshape(3, -1).T - (SIZE - 1) / 2)
    return points


def moved_frames(volume: Path, shifts: Array, turns: Any, drift: float) -> NDArray[np.int16]:
    """The tissue at x in the first frame lies at turn(x) + shift. The noise is a share of the brightest tissue."""
    image = load(volume)
    scene = ndimage.gaussian_filter(
        image.get_fdata(dtype=np.float32), 0.4 * SPACING / np.array(image.header.get_zooms())
    )
    scene *= 1000 / np.percentile(scene, 99.9)
    to_index, middle = np.linalg.inv(TO_RAS @ image.affine)[:3, :3], np.array(ndimage.center_of_mass(scene))

    def frame(number: int) -> NDArray[np.int16]:
        back = to_index @ turns[number].inv().as_matrix()
        first = middle + back @ (-SPACING * (SIZE - 1) / 2 - shifts[number])
        clean = ndimage.affine_transform(scene, SPACING * back, first, tuple(SIZE), order=1)
        shading = 1 + drift * number / (len(shifts) - 1) * np.linspace(0.5, 1.5, SIZE[0])[:, None, None]
        noise = np.random.default_rng(number).normal(0, 1000 * NOISE, tuple(SIZE))
        values: NDArray[np.int16] = np.rint(shading * clean + noise).astype(np.int16)
        return values

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return np.array(list(threads.map(frame, range(len(shifts))))).transpose(1, 2, 3, 0)


def report(name: str, found: tuple[Array, Any], truth: tuple[Array, Any]) -> tuple[float, float]:
    """The length of the miss at the centre, and the angle of the turn that is left; without the reference frame."""
    misses = np.linalg.norm(found[0] - truth[0], axis=1)[1:]
    angles = np.degrees((found[1] * truth[1].inv()).magnitude())[1:]
    print(
        f"{name}: {misses.mean():.4f} mm and {angles.mean():.4f}°; at worst {misses.max():.4f} and {angles.max():.4f}"
    )
    return misses.mean(), angles.mean()


def motions_in(table: Path) -> tuple[Array, Any]:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    print(f"{sum(row['verdict'] == 'good' for row in rows)} of {len(rows)} frames are called good")
    shifts, turns = (
        np.array([[float(row[f"{kind}_{axis}"]) for axis in "xyz"] for row in rows]) for kind in ("trans", "rot")
    )
    return shifts, Rotation.from_euler("xyz", turns)


def motions_by_ants(program: Path, folder: Path, metric: str) -> tuple[Array, Any]:
    """From its fields, which leave no doubt about a convention."""
    images = f"{folder}/first.nii,{folder}/series.nii"
    words = f"-d 3 -m {metric}[{images},{ANTS_METRICS[metric]}] -t Rigid[0.1] -i 20x20 -s 1x0 -f 2x1 -u 1 -e 1 -w 1"
    cost = run([program, *words.split(), "-o", f"[{folder}/ants,{folder}/ants.nii]"])
    print(f"antsMotionCorr with {metric}: {cost.cpu:.1f} CPU s")
    fields = load(folder / "antsWarp.nii.gz").get_fdata()
    points = grid_points()
    ends = [points + fields[:, :, :, frame, :3].reshape(-1, 3) for frame in range(fields.shape[3])]
    turns = [Rotation.align_vectors(end - end.mean(axis=0), points)[0] for end in ends]
    return np.mean(ends, axis=1), Rotation.concatenate(turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", type=Path, help="in NIfTI")
    parser.add_argument("--voxflow", default="build/voxflow")
    parser.add_argument("--frames", type=positive, default=300)
    parser.add_argument("--most", type=float, default=3, help="millimetres along each axis, and degrees about each")
    parser.add_argument("--drift", type=float, default=0, help="how much brighter the last frame is, unevenly")
    parser.add_argument("--repeats", type=positive, default=3, help="timed runs, after one that fills the caches")
    parser.add_argument("--formats", default="nii", help="of the input, such as nii,nii.gz")
    parser.add_argument("--ants", type=Path, help="antsMotionCorr, to run on the same series")
    arguments, options = parser.parse_known_args()
    motions = np.random.default_rng(0).uniform(-arguments.most, arguments.most, (arguments.frames, 6))
    motions[0] = 0
    truth = motions[:, :3], Rotation.from_euler("xyz", motions[:, 3:], degrees=True)
    frames = moved_frames(arguments.volume, *truth, arguments.drift)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for ending in arguments.formats.split(","):
            series = folder / f"series.{ending}"
            save(frames, series)
            words = [arguments.voxflow, "series", series, "-o", folder / "out", "--affine-only", "-q", *options]
            costs = []
            for _ in range(1 + arguments.repeats):
                shutil.rmtree(folder / "out", ignore_errors=True)
                costs.append(run(words))
            cost = median_of(costs[1:])
            print(f"{arguments.frames} frames from {series.name}: {cost.wall:.2f} s, {cost.cpu:.1f} CPU s")
            series.unlink()
        errors = report("voxflow", motions_in(folder / "out/frames.csv"), truth)
        limits = [(LIMIT, LIMIT)]
        if arguments.ants:
            save(frames, folder / "series.nii")
            save(frames[..., 0], folder / "first.nii")
            limits += [
                report(metric, motions_by_ants(arguments.ants, folder, metric), truth) for metric in ANTS_METRICS
            ]
    raise SystemExit(bool((np.array(errors) > limits).any()))


if __name__ == "__main__":
    main()
