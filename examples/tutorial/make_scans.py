"""Makes the files of the tutorials from the demo pair: python examples/tutorial/make_scans.py FOLDER

Each scan becomes a folder of DICOM slices, a label map of its lung, and a list of landmarks. The baseline also gets
masks of its bones and its liver. The label maps and masks are model-labelled: thresholds make them, and no person has
checked them.
"""

import shutil
import sys
from pathlib import Path

import SimpleITK as sitk

DATA = Path(__file__).parents[2] / "data"
CT_IMAGE_STORAGE = "1.2.840.10008.5.1.4.1.1.2"
LUNG_BELOW_HU = -400
BONE_ABOVE_HU = 200
SLICES_BELOW_HEART = 15


def write_dicom(image: sitk.Image, folder: Path, uid: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writer = sitk.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    direction = image.GetDirection()
    for z in range(image.GetDepth()):
        tags = {
            "0008|0016": CT_IMAGE_STORAGE,
            "0008|0018": f"{uid}3{z:03}",
            "0008|0060": "CT",
            "0020|000d": f"{uid}1",
            "0020|000e": f"{uid}2",
            "0020|0013": str(z + 1),
            "0020|0032": "\\".join(f"{x:.4f}" for x in image.TransformIndexToPhysicalPoint((0, 0, z))),
            "0020|0037": "\\".join(f"{x:g}" for x in direction[0::3] + direction[1::3]),
        }
        plane = image[:, :, z]
        for tag, text in tags.items():
            plane.SetMetaData(tag, text)
        writer.SetFileName(str(folder / f"{z + 1:03}.dcm"))
        writer.Execute(plane)


def lung(image: sitk.Image) -> sitk.Image:
    """The largest connected body of air, with its vessels filled in."""
    bodies = sitk.RelabelComponent(sitk.ConnectedComponent(image < LUNG_BELOW_HU))
    return sitk.BinaryMorphologicalClosing(bodies == 1, (2, 2, 1))


def liver(image: sitk.Image) -> sitk.Image:
    """The largest thick body of soft tissue below the heart."""
    tissue = (image > 0) & (image <= BONE_ABOVE_HU)
    tissue[:, :, SLICES_BELOW_HEART:] = 0
    bodies = sitk.RelabelComponent(sitk.ConnectedComponent(sitk.BinaryMorphologicalOpening(tissue, (4, 4, 2))))
    return sitk.BinaryMorphologicalClosing(bodies == 1, (3, 3, 2))


def main(folder: Path) -> None:
    for source, name, uid in ("fixed", "baseline", "2.25.1"), ("moving", "followup", "2.25.2"):
        image = sitk.ReadImage(str(DATA / f"{source}.mha"))
        write_dicom(image, folder / name, uid)
        sitk.WriteImage(lung(image), str(folder / f"{name}_labels.nii.gz"))
        shutil.copy(DATA / f"{source}.txt", folder / f"{name}_points.txt")
    baseline = sitk.ReadImage(str(DATA / "fixed.mha"))
    sitk.WriteImage(baseline > BONE_ABOVE_HU, str(folder / "baseline_bones.nii.gz"))
    sitk.WriteImage(liver(baseline), str(folder / "baseline_liver.nii.gz"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
