"""Draws docs/tutorial/*.png from the folder that the tutorials leave: python tests/manual/pictures.py scans"""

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
    sheet.quantize(128, Image.Quantize.MAXCOVERAGE).save(PICTURES / name, optimize=True)


def read_dicom(folder: Path) -> sitk.Image:
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))


def landmark_panel(scan: sitk.Image, spot: np.ndarray, partner: np.ndarray | None = None) -> Image.Image:
    """A side view of the 90 mm around the spot."""
    pixels, pixel_mm = 270, 1 / 3
    origin = (spot - np.multiply((0, 1, 1), pixels * pixel_mm / 2)).tolist()
    plane = sitk.Resample(scan, [1, pixels, pixels], sitk.Transform(), sitk.sitkLinear, origin, [pixel_mm] * 3)
    grey = np.clip((sitk.GetArrayFromImage(plane)[::-1, :, 0] + 1000) / 1100, 0, 1)
    picture = Image.fromarray((255 * grey).astype(np.uint8)).convert("RGB")
    pen, middle = ImageDraw.Draw(picture), pixels / 2
    pen.line([middle - 7, middle, middle + 7, middle], fill="orange", width=2)
    pen.line([middle, middle - 7, middle, middle + 7], fill="orange", width=2)
    if partner is not None:
        _, back, up = (partner - spot) / pixel_mm
        pen.circle((middle + back, middle - up), 11, outline="deepskyblue", width=2)
    return picture


def draw_landmark(folder: Path, baseline: sitk.Image) -> None:
    spot, partner = (np.loadtxt(folder / f"spot_in_{scan}.txt") for scan in ("baseline", "followup"))
    panels = {"Baseline": landmark_panel(baseline, spot)}
    for caption, field, warped in ("without guidance", "field", "warped"), ("guided", "by_spot", "warped_by_spot"):
        mapping = sitk.DisplacementFieldTransform(sitk.ReadImage(str(folder / f"{field}.nii"), sitk.sitkVectorFloat64))
        # The point that the field takes to the partner, by damped fixed-point steps.
        source = spot
        for _ in range(200):
            source = source + 0.2 * (partner - mapping.TransformPoint(source))
        scan = sitk.ReadImage(str(folder / f"{warped}.nii.gz"))
        panels[f"Follow-up, warped, {caption}"] = landmark_panel(scan, spot, source)
    save("landmark.png", panels)


def jacobian_panel(field: Path, baseline: sitk.Image) -> Image.Image:
    """Full red is a doubling, and full blue a halving."""
    determinants = sitk.DisplacementFieldJacobianDeterminant(sitk.ReadImage(str(field)))
    change = np.clip(np.log2(side_view(determinants, baseline, sitk.sitkLinear, 1)), -1, 1)[..., None]
    tint = np.where(change > 0, (200, 30, 30), (30, 70, 200))
    return Image.fromarray((255 + np.abs(change) * (tint - 255)).astype(np.uint8))


def draw_masks(folder: Path, baseline: sitk.Image) -> None:
    bones, liver = (sitk.ReadImage(str(folder / f"baseline_{name}.nii.gz")) for name in ("bones", "liver"))
    save(
        "masks.png",
        {
            "Masks of the bones and liver": panel(baseline, baseline, bones | liver),
            "Jacobian, without guidance": jacobian_panel(folder / "field.nii", baseline),
            "Jacobian, guided": jacobian_panel(folder / "by_anatomy.nii", baseline),
        },
    )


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
    draw_landmark(folder, baseline)
    draw_masks(folder, baseline)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
