"""Builds the template of one set's images, and measures its bias and how well the subjects' labels agree in it."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import argument_parser, read_rows, run
from numpy.typing import NDArray


def voxels(file: Path) -> NDArray[Any]:
    image: Any = nibabel.load(file)
    return np.squeeze(np.asarray(image.dataobj))


def labelled_images(cases: Path, group: str) -> dict[Path, Path]:
    """Each image of the set, with its label map."""
    folder = cases.resolve().parent
    rows = read_rows(cases, group, ["fixed_truth", "moving_truth"])
    return {folder / row[side]: folder / row[f"{side}_truth"] for row in rows for side in ("fixed", "moving")}


def name_of(image: Path) -> str:
    return Path(image.name.removesuffix(".gz")).stem


def dice(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The mean over the labels that either has."""
    ids = np.setdiff1d(np.union1d(first, second), [0])
    scores = [2 * np.sum((first == i) & (second == i)) / (np.sum(first == i) + np.sum(second == i)) for i in ids]
    return float(np.mean(scores))


def agreement(voxflow: str, template: Path, chains: dict[Path, Sequence[Path]], scratch: Path) -> float:
    """The mean Dice of all pairs of label maps, each brought to the template through its transforms."""
    warped = []
    for labels, chain in chains.items():
        options: list[str | Path] = ["--reference", template, "--interpolation", "label"]
        run([voxflow, "apply", *chain, labels, "-o", scratch / "labels.nii", *options])
        warped.append(voxels(scratch / "labels.nii").copy())
    return float(np.mean([dice(*pair) for pair in itertools.combinations(warped, 2)]))


def mean_field_lengths(folder: Path) -> NDArray[Any]:
    """In voxels of the finest axis."""
    fields = sorted(folder.glob("fields/*.nii"))
    mean = sum(voxels(field).astype(float) for field in fields) / len(fields)
    image: Any = nibabel.load(folder / "template.nii.gz")
    return np.asarray(np.linalg.norm(mean, axis=-1) / min(image.header.get_zooms()))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", default="hippocampus", help="its truth must be label maps")
    parser.add_argument("--ants", type=Path, help="the output prefix of antsMultivariateTemplateConstruction2.sh")
    parser.add_argument("--reorder", action="store_true", help="builds it again from the images in reverse order")
    arguments, options = parser.parse_known_args()
    labels = labelled_images(arguments.cases, arguments.set)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = scratch / "template"
        cost = run([arguments.voxflow, "template", *labels, "-o", folder, *options])
        lengths = mean_field_lengths(folder)
        print(f"{len(labels)} images: {cost.wall:.1f} s, {cost.cpu:.1f} CPU-s")
        print(f"the mean of the fields: {lengths.mean():.2g} voxel on average, and at most {lengths.max():.2g}")
        chains: dict[Path, Sequence[Path]] = {
            own: [folder / "fields" / f"{name_of(image)}.nii"] for image, own in labels.items()
        }
        print(f"Dice between subjects: {agreement(arguments.voxflow, folder / 'template.nii.gz', chains, scratch):.4f}")
        if arguments.ants:
            prefix = arguments.ants
            for image, own in labels.items():
                (warp,) = prefix.parent.glob(f"{prefix.name}input*{name_of(image)}-1Warp.nii.gz")
                chains[own] = [warp, Path(str(warp).replace("1Warp.nii.gz", "0GenericAffine.mat"))]
            of_ants = agreement(arguments.voxflow, Path(f"{prefix}template0.nii.gz"), chains, scratch)
            print(f"the same in the template of ANTs: {of_ants:.4f}")
        if arguments.reorder:
            run([arguments.voxflow, "template", *reversed(labels), "-o", scratch / "reversed", *options])
            files = [Path("template.nii.gz"), *(field.relative_to(folder) for field in folder.glob("fields/*.nii"))]
            same = sum((folder / file).read_bytes() == (scratch / "reversed" / file).read_bytes() for file in files)
            print(f"in reverse order, files with the same bits: {same} of {len(files)}")


if __name__ == "__main__":
    main()
