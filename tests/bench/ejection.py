"""Carries the heart set's labels from diastole to systole, and prints how far the ejection fractions miss the experts'.

A bias is the mean of ours less theirs, in percentage points. "Beyond" is the part of it that lies in slices where the
experts drew none of that ventricle at systole. Further words go to `voxflow series`. It needs NumPy and SimpleITK.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from common import argument_parser, read_rows, run

VENTRICLES = {"left": 3, "right": 1}
WAYS = ["--reference 0", "--reference 1 --drawn-on 0"]


def voxels_of(path: Path) -> Any:
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


def measures(diastole: Any, systole: Any, carried: Any) -> list[float]:
    """The bias, its part beyond the experts' slices, and the Dice, from three masks."""
    beyond = carried[~systole.any(axis=(1, 2))]
    return [
        100 * (systole.sum() - carried.sum()) / diastole.sum(),
        -100 * beyond.sum() / diastole.sum(),
        2 * (systole & carried).sum() / (systole.sum() + carried.sum()),
    ]


def main() -> None:
    arguments, options = argument_parser(__doc__).parse_known_args()
    rows = read_rows(arguments.cases, "heart", ("fixed_truth", "moving_truth"))
    for way in WAYS:
        found = []
        for row in rows:
            # The set's fixed volumes are at systole.
            *frames, drawn, truth = (
                arguments.cases.parent / row[name] for name in ("moving", "fixed", "moving_truth", "fixed_truth")
            )
            with tempfile.TemporaryDirectory() as folder:
                run(
                    [
                        arguments.voxflow,
                        "series",
                        *frames,
                        "--labels",
                        drawn,
                        "-o",
                        folder,
                        "-q",
                        *way.split(),
                        *options,
                    ]
                )
                maps = [voxels_of(path) for path in (drawn, truth, Path(folder, "labels_0001.nii"))]
            found.append([measures(*(ids == label for ids in maps)) for label in VENTRICLES.values()])
        for name, (bias, beyond, dice) in zip(VENTRICLES, np.transpose(found, (1, 2, 0)), strict=True):
            print(
                f"{way:28} {name:5} bias {bias.mean():5.1f} ± {bias.std(ddof=1):4.1f}, "
                f"beyond {beyond.mean():5.1f}, Dice {dice.mean():.3f}"
            )


if __name__ == "__main__":
    main()
