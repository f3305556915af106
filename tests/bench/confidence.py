"""How well --confidence ranks the errors of real landmarks: python tests/bench/confidence.py CASES.csv

CASES.csv also needs the columns fixed_truth and moving_truth: lists of points in LPS millimetres. Options that this
script does not know go to `voxflow register`. It needs SimpleITK and NumPy.
"""

import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from common import Words, argument_parser, read_rows, run


def true_and_expected(row: dict[str, str], folder: Path, command: Words) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        field, confidence = Path(scratch, "field.nii"), Path(scratch, "confidence.nii")
        run([*command, folder / row["fixed"], folder / row["moving"], "-o", field, "--confidence", confidence, "-q"])
        transform = sitk.DisplacementFieldTransform(sitk.ReadImage(str(field), sitk.sitkVectorFloat64))
        expected = sitk.ReadImage(str(confidence))
    points, partners = (np.loadtxt(folder / row[column]) for column in ("fixed_truth", "moving_truth"))
    return [
        (float(np.linalg.norm(transform.TransformPoint(point) - partner)), expected.EvaluateAtPhysicalPoint(point))
        for point, partner in zip(points, partners, strict=True)
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", default="lung,liver,followup,contrast,ultrasound")
    arguments, options = parser.parse_known_args()
    pooled = []
    for name in arguments.sets.split(","):
        for row in read_rows(arguments.cases, name, ("fixed_truth", "moving_truth")):
            pooled += true_and_expected(
                row, arguments.cases.resolve().parent, [arguments.voxflow, "register", *options]
            )
    true, expected = np.transpose(sorted(pooled, key=lambda errors: errors[1]))
    count = len(pooled)
    for name, part in ("all", np.s_[:]), ("lowest half", np.s_[: count // 2]), ("highest tenth", np.s_[-count // 10 :]):
        means = f"expected {expected[part].mean():.2f} mm, true {true[part].mean():.2f} mm"
        print(f"{name:14} {len(true[part]):4} landmarks: {means}")


if __name__ == "__main__":
    main()
