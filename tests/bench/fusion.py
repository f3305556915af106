"""Labels each image of a set from all the others, by a plain vote and by fusion, and scores both against its truth."""

import csv
import statistics
import tempfile
from pathlib import Path

from common import argument_parser, positive, run
from templates import dice, labelled_images, name_of, voxels


def label_from_others(voxflow: str, target: Path, labels: dict[Path, Path], folder: Path) -> dict[str, float]:
    """The Dice of each way."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "atlases.csv").open("w", encoding="utf-8", newline="") as manifest:
        rows = [(name_of(atlas), target, atlas, own) for atlas, own in labels.items() if atlas != target]
        csv.writer(manifest).writerows([("name", "fixed", "moving", "moving_labels"), *rows])
    run([voxflow, "batch", folder / "atlases.csv", "-o", folder, "--warped", "--warped-labels", "--quiet"])
    images, maps = sorted(folder.glob("*/warped.nii")), sorted(folder.glob("*/warped_labels.nii.gz"))
    run([voxflow, "average", *maps, "--vote", "-o", folder / "vote.nii"])
    run([voxflow, "average", *images, *maps, "--fuse", target, "-o", folder / "fusion.nii"])
    truth = voxels(labels[target])
    return {
        "one atlas": statistics.mean(dice(voxels(own), truth) for own in maps),
        **{way: dice(voxels(folder / f"{way}.nii"), truth) for way in ("vote", "fusion")},
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", default="hippocampus", help="its truth must be label maps")
    parser.add_argument("--targets", type=positive, help="labels only the first so many images")
    parser.add_argument("--keep", type=Path, help="a folder for the batches, which a second run then skips")
    arguments = parser.parse_args()
    labels = labelled_images(arguments.cases, arguments.set)

    scores = []
    with tempfile.TemporaryDirectory() as scratch:
        for target in list(labels)[: arguments.targets]:
            folder = Path(arguments.keep or scratch, name_of(target))
            scores.append(label_from_others(arguments.voxflow, target, labels, folder))
            print(name_of(target), *(f"{way}: {score:.4f}" for way, score in scores[-1].items()), sep=", ", flush=True)
    print("mean", *(f"{way}: {statistics.mean(each[way] for each in scores):.4f}" for way in scores[0]), sep=", ")
    print(f"fusion beats the vote in {sum(each['fusion'] > each['vote'] for each in scores)} of {len(scores)}")


if __name__ == "__main__":
    main()
