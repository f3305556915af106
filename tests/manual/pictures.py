"""Draws docs/tutorial/*.png from the folder that the tutorial leaves: python tests/manual/pictures.py scans"""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from PIL import Image, ImageDraw, ImageFont

PICTURES = Path(__file__).parents[2] / "docs/tutorial"
PIXEL_MM = 1.0
CAPTION_HEIGHT, GAP = 26, 8


def side_view(image: sitk.Image, baseline: sitk.Image, interpolator: int, fill: float) -> np.ndarray:
    """The image where its header puts it, in the plane through the baseline's middle, with the head at the top."""
    width, depth, height = np.multiply(baseline.GetSize(), baseline.GetSpacing())
    origin = np.add(baseline.GetOrigin(), (width / 2, 0, 0)).tolist()
    size = [1, int(depth / PIXEL_MM) - 2, int(height / PIXEL_MM) - 3]
    plane = sitk.Resample(image, size, sitk.Transform(), interpolator, origin, [PIXEL_MM] * 3, defaultPixelValue=fill)
    return np.asarray(sitk.GetArrayFromImage(plane))[::-1, :, 0]


def panel(scan: sitk.Image, baseline: sitk.Image, labels: sitk.Image | None = None) -> Image.Image:
    grey = np.clip((side_view(scan, baseline, sitk.sitkLinear, -1000) + 1000) / 1300, 0, 1)
    colours = np.stack([255 * grey] * 3, axis=-1)
    if labels is not None:
        inside = side_view(labels, baseline, sitk.sitkNearestNeighbor, 0) > 0
        colours[inside] = 0.6 * colours[inside] + 0.4 * np.array([255, 150, 0])
    return Image.fromarray(colours.astype(np.uint8))


def save(name: str, panels: dict[str, Image.Image]) -> None:
    width, height = next(iter(panels.values())).size
    sheet = Image.new("RGB", (len(panels) * (width + GAP) - GAP, height + CAPTION_HEIGHT), "white")
    for i, (caption, picture) in enumerate(panels.items()):
        left = i * (width + GAP)
        sheet.paste(picture, (left, CAPTION_HEIGHT))
        ImageDraw.Draw(sheet).text((left + 2, 4), caption, fill="black", font=ImageFont.load_default(15))
    sheet.quantize(64).save(PICTURES / name, optimize=True)


def read_dicom(folder: Path) -> sitk.Image:
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))


def main(folder: Path) -> None:
    baseline, followup = read_dicom(folder / "baseline"), read_dicom(folder / "followup")
    warped, labels, moved = (
        sitk.ReadImage(str(folder / f"{name}.nii.gz")) for name in ("warped", "followup_labels", "labels_on_baseline")
    )
    scans = {"Baseline (fixed)": baseline, "Follow-up (moving)": followup, "Follow-up, warped": warped}
    save("scans.png", {caption: panel(scan, baseline) for caption, scan in scans.items()})
    save(
        "labels.png",
        {
            "On the follow-up": panel(followup, baseline, labels),
            "On the baseline, as it lies": panel(baseline, baseline, labels),
            "On the baseline, warped": panel(baseline, baseline, moved),
        },
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
