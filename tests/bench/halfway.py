"""Measures each label's change of volume between two scans in both orders: in their half-way space, and directly."""

import csv
import tempfile
from pathlib import Path

import numpy as np
from common import argument_parser, positive, read_rows, run
from numpy.typing import NDArray
from templates import name_of


class Measures:
    """Each change is the second scan's volume over the first's, for the labels of the scan `labelled`."""

    def __init__(self, voxflow: str, labelled: Path, labels: Path, folder: Path) -> None:
        self.voxflow, self.labelled, self.labels, self.folder = voxflow, labelled, labels, folder

    def carried(self, field: Path) -> Path:
        run([self.voxflow, "apply", field, self.labels, "-o", self.folder / "carried.nii", "--interpolation", "label"])
        return self.folder / "carried.nii"

    def mean_jacobians(self, field: Path, labels: Path) -> NDArray[np.float64]:
        run([self.voxflow, "jacobian", field, "--labels", labels, "--table", self.folder / "table.csv"])
        with (self.folder / "table.csv").open(encoding="utf-8", newline="") as table:
            return np.array([float(row["jacobian_mean"]) for row in csv.DictReader(table)])

    def halfway(self, first: Path, second: Path) -> NDArray[np.float64]:
        space = self.folder / f"from_{name_of(first)}"
        run([self.voxflow, "template", first, second, "-o", space, "--quiet"])
        fields = {scan: space / "fields" / f"{name_of(scan)}.nii" for scan in (first, second)}
        labels = self.carried(fields[self.labelled])
        return self.mean_jacobians(fields[second], labels) / self.mean_jacobians(fields[first], labels)

    def direct(self, first: Path, second: Path) -> NDArray[np.float64]:
        field = self.folder / "field.nii"
        run([self.voxflow, "register", first, second, "-o", field, "--quiet"])
        return self.mean_jacobians(field, self.labels if first == self.labelled else self.carried(field))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", default="heart", help="pairs of one person, whose truth is label maps")
    parser.add_argument("--pairs", type=positive, help="takes only the first so many")
    arguments = parser.parse_args()
    data = arguments.cases.resolve().parent
    for row in read_rows(arguments.cases, arguments.set, ["fixed_truth"])[: arguments.pairs]:
        fixed, moving = data / row["fixed"], data / row["moving"]
        with tempfile.TemporaryDirectory() as scratch:
            measures = Measures(arguments.voxflow, fixed, data / row["fixed_truth"], Path(scratch))
            for name, change in (("half-way", measures.halfway), ("direct", measures.direct)):
                there, back = change(fixed, moving), change(moving, fixed)
                miss = 100 * np.abs(there * back - 1).max()
                print(f"{row['case']}, {name}: changes {there.round(3)}, inverted to within {miss:.3f}%", flush=True)


if __name__ == "__main__":
    main()
