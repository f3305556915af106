"""The error and bias of the Jacobian and the strains, on real scans that are moved by formula.

The scan is the moving volume. The fixed one is the scan at x + u(x), so u is the true field. Both get noise of their
own. Needs NumPy, SciPy and SimpleITK. Words after -- go to `voxflow register`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from common import argument_parser, read_rows
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]
Motion = Callable[[Array], Array]
"""From fixed to moving points, with x, y and z along the last axis."""

NOISE = 0.01  # Of the range between the scan's 1st and 99th percentile.
MYOCARDIUM, CAVITY = 2, 3
ENTRIES = {"xx": (0, 0), "xy": (0, 1), "xz": (0, 2), "yy": (1, 1), "yz": (1, 2), "zz": (2, 2)}
CYLINDRICAL = ("radial", "circumferential", "longitudinal")


@dataclass(frozen=True)
class Scene:
    scan: Any
    motion: Motion
    labels: Array
    """Of the fixed volume."""
    region: Array
    axis_point: Array | None = None
    """Of a heart, whose axis runs along z."""


def read_scan(path: Path) -> Any:
    """With its voxel axes along x, y and z, from the origin."""
    image = sitk.ReadImage(str(path))
    image.SetDirection(np.eye(3).ravel().tolist())
    image.SetOrigin((0, 0, 0))
    return image


def points_of(image: Any) -> Array:
    points: Array = np.moveaxis(np.indices(image.GetSize()[::-1])[::-1], 0, -1) * image.GetSpacing()
    return points


def sampled(image: Any, values: Array, points: Array, order: int) -> Array:
    indices = np.moveaxis(points / image.GetSpacing(), -1, 0)[::-1]
    return np.asarray(ndimage.map_coordinates(values, indices, order=order, mode="nearest"))


def breathing(path: Path) -> Scene:
    """The lungs lengthen towards the diaphragm, most at the back, and the chest widens."""
    scan = read_scan(path)
    gas, _ = ndimage.label(sitk.GetArrayFromImage(scan) < -400)
    outside = np.unique(gas[:, [0, 0, -1, -1], [0, -1, 0, -1]])
    sizes = np.bincount(gas.ravel())
    sizes[[0, *outside]] = 0
    lungs = (sizes > sizes.max() / 4)[gas]
    inside = points_of(scan)[lungs]
    low, high = inside.min(0), inside.max(0)

    def motion(points: Array) -> Array:
        x, y, z = np.moveaxis((points - low) / (high - low), -1, 0)
        depth = np.cos(np.pi / 2 * z) ** 2
        shift = [3 * np.sin(np.pi * (x - 0.5)) * depth, -5 * np.cos(np.pi / 2 * y), -15 * depth * (0.6 + 0.4 * y)]
        moved: Array = points + np.stack(shift, -1)
        return moved

    labels = sampled(scan, lungs.astype(np.uint8), motion(points_of(scan)), 0)
    return Scene(scan, motion, labels, labels == 1)


def beating(path: Path, label_path: Path) -> Scene:
    """The scan is end systole. Backwards in time, its cavity widens, and it lengthens and untwists."""
    scan = read_scan(path)
    systole = sitk.GetArrayFromImage(sitk.ReadImage(str(label_path)))
    centre = points_of(scan)[systole == MYOCARDIUM].mean(0)
    inner, outer = (
        np.sqrt(np.isin(systole, ids).sum((1, 2)).max() * np.prod(scan.GetSpacing()[:2]) / np.pi)
        for ids in ([CAVITY], [MYOCARDIUM, CAVITY])
    )
    shortening, twist = 0.9, np.radians(0.1)  # The latter for each millimetre along the axis.
    # The diastolic radius of each systolic one. Beyond the widest cavity, r² grows by a constant, which keeps volume.
    radii = np.linspace(0, 1000, 100_001)
    growth = (1.25**2 - shortening) * inner**2 * np.tanh((radii / inner) ** 2 * 2)
    fading = np.exp(-((np.maximum(radii - outer, 0) / 30) ** 2))
    diastolic = radii + fading * (np.sqrt(shortening * radii**2 + growth) - radii)

    def motion(points: Array) -> Array:
        x, y, z = np.moveaxis(points - centre, -1, 0)
        radius = np.interp(np.hypot(x, y), diastolic, radii)
        angle = np.arctan2(y, x) + twist * z * np.interp(radius, radii, fading)
        moved: Array = centre + np.stack([radius * np.cos(angle), radius * np.sin(angle), shortening * z], -1)
        return moved

    labels = sampled(scan, systole, motion(points_of(scan)), 0)
    return Scene(scan, motion, labels, labels == MYOCARDIUM, centre)


def true_measures(scene: Scene) -> dict[str, Array]:
    """At the region's voxels, from the formula's own gradient."""
    points, step = points_of(scene.scan)[scene.region], 0.05
    columns = [(scene.motion(points + shift) - scene.motion(points - shift)) / (2 * step) for shift in step * np.eye(3)]
    gradient = np.stack(columns, -1)
    strain = (gradient.swapaxes(1, 2) @ gradient - np.eye(3)) / 2
    truth = {"jacobian": np.linalg.det(gradient), "magnitude": np.linalg.norm(strain, axis=(1, 2))}
    truth |= {f"e{rank + 1}": values for rank, values in enumerate(np.linalg.eigvalsh(strain).T[::-1])}
    truth |= {name: strain[:, row, column] for name, (row, column) in ENTRIES.items()}
    if scene.axis_point is not None:
        radial = (points - scene.axis_point) * (1, 1, 0)
        radial /= np.maximum(np.linalg.norm(radial, axis=1, keepdims=True), 1e-9)
        along = np.broadcast_to((0.0, 0, 1), radial.shape)
        for name, direction in zip(CYLINDRICAL, (radial, np.cross(along, radial), along), strict=True):
            truth[name] = np.einsum("ni,nij,nj->n", direction, strain, direction)
    return truth


def save(scene: Scene, values: Array, path: Path) -> None:
    image = sitk.GetImageFromArray(values, isVector=values.ndim == 4)
    image.CopyInformation(scene.scan)
    sitk.WriteImage(image, str(path))


def write_pair(scene: Scene, folder: Path) -> None:
    scan, points = sitk.GetArrayFromImage(scene.scan).astype(float), points_of(scene.scan)
    sigma, random = NOISE * np.ptp(np.percentile(scan, [1, 99])), np.random.default_rng(0)
    for name, values in ("moving", scan), ("fixed", sampled(scene.scan, scan, scene.motion(points), 3)):
        save(scene, (values + random.normal(0, sigma, scan.shape)).astype(np.float32), folder / f"{name}.nii")
    save(scene, scene.labels.astype(np.uint8), folder / "labels.nii")
    save(scene, (scene.motion(points) - points).astype(np.float32), folder / "true.nii")


def measures(program: Path, scene: Scene, folder: Path, words: Sequence[str]) -> dict[str, Array]:
    """What `jacobian` and `strain` give at the region's voxels. `words` name the field and any smoothing."""
    maps = ["-o", "tensor.mha", "--principal", "principal.nii", "--magnitude", "magnitude.nii"]
    is_heart = scene.axis_point is not None
    if is_heart:
        maps += ["--labels", "labels.nii", "--myocardium", str(MYOCARDIUM), "--cylindrical", "about.nii"]
    for command in ["jacobian", *words, "-o", "jacobian.nii"], ["strain", *words, *maps]:
        subprocess.run([program, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def read(name: str) -> Array:
        return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(str(folder / name))))

    found = {"jacobian": read("jacobian.nii"), "magnitude": read("magnitude.nii")}
    found |= dict(zip(("e1", "e2", "e3"), read("principal.nii"), strict=True))
    found |= dict(zip(ENTRIES, np.moveaxis(read("tensor.mha"), -1, 0), strict=True))
    if is_heart:
        found |= dict(zip(CYLINDRICAL, read("about.nii"), strict=True))
    return {name: values[scene.region] for name, values in found.items()}


def scenes_of(cases: Path, group: str) -> Iterator[Scene]:
    folder = cases.resolve().parent
    if group == "lung":
        yield from map(breathing, sorted({folder / row["moving"] for row in read_rows(cases, group)}))
    else:
        for row in read_rows(cases, group, ["fixed_truth"]):
            yield beating(folder / row["fixed"], folder / row["fixed_truth"])


def print_table(arguments: argparse.Namespace, group: str, gauge: str, options: Sequence[str]) -> None:
    program = Path(arguments.voxflow).resolve()
    ways = {"registered": ["field.nii"], f"gauge {gauge}": ["field.nii", "--gauge", gauge], "true field": ["true.nii"]}
    truths: dict[str, list[Array]] = defaultdict(list)
    errors: dict[tuple[str, str], list[Array]] = defaultdict(list)
    for scene in scenes_of(arguments.cases, group):
        truth = true_measures(scene)
        with tempfile.TemporaryDirectory() as scratch:
            write_pair(scene, Path(scratch))
            pair = ["fixed.nii", "moving.nii", "-q", "-o", "field.nii"]
            subprocess.run([program, "register", *pair, *options], cwd=scratch, check=True)
            for way, words in ways.items():
                for name, values in measures(program, scene, Path(scratch), words).items():
                    errors[name, way].append(values - truth[name])
        for name, values in truth.items():
            truths[name].append(values)
    print(f"\n| {group} | True mean | True SD |", *(f"{way}: bias | error |" for way in ways))
    for name, parts in truths.items():
        cells = [f"{np.concatenate(parts).mean():.3f}", f"{np.concatenate(parts).std():.3f}"]
        for way in ways:
            error = np.concatenate(errors[name, way])
            cells += [f"{np.nanmean(error):+.3f}", f"{np.sqrt(np.nanmean(error**2)):.3f}"]
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=["lung", "heart"], default=["lung", "heart"])
    arguments = parser.parse_args(sys.argv[1:split])
    for group in arguments.sets:
        print_table(arguments, group, {"lung": "30", "heart": "5"}[group], sys.argv[split + 1 :])


if __name__ == "__main__":
    main()
