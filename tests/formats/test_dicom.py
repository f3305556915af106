from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom.pixels import apply_color_lut

from dicom_files import GRID, dataset, groups, item, orientation, plane, position, save, save_slices
from program import expect, identity, load, noise, read, refusal, run

VOLUME = noise((4, 6, 8))
SERIES = noise((3, 4, 6, 8))
RGB = {"SamplesPerPixel": 3, "PhotometricInterpretation": "RGB", "PlanarConfiguration": 0}
SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("form", ["pixels", "planes", "rle"])
def test_colour_volumes(form, dtype):
    values = noise((4, 6, 8, 3), dtype)
    stored = values.transpose(0, 3, 1, 2) if form == "planes" else values
    data = dataset(stored, **RGB | {"PlanarConfiguration": int(form == "planes")}, **groups(range(4)))
    if form == "rle":
        data.compress(pydicom.uid.RLELossless)
    found = read(save("in.dcm", data))
    expect(found, values, GRID)
    assert found.values.dtype == dtype


@pytest.mark.parametrize("photometric", ["YBR_FULL", "YBR_FULL_422"])
def test_ybr_comes_as_rgb(photometric):
    stored = 2 * noise((6, 8, 3 if photometric == "YBR_FULL" else 2), "u1")
    data = dataset(stored, **RGB | {"PhotometricInterpretation": photometric}, **plane(0))
    np.testing.assert_allclose(read(save("in.dcm", data)).values.squeeze(), data.pixel_array, atol=1)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_palette_gives_colours(dtype):
    data = dataset(noise((6, 8), "u1"), PhotometricInterpretation="PALETTE COLOR", **plane(0))
    for colour, table in zip(["Red", "Green", "Blue"], noise((3, 100), dtype), strict=True):
        data.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [100, 10, 8 * table.itemsize])
        data.add_new(f"{colour}PaletteColorLookupTableData", "OW", table.tobytes())
    expect(read(save("in.dcm", data)), apply_color_lut(data.pixel_array, data))


def test_a_cine_loop_has_frames():
    values = noise((5, 6, 8, 3), "u1")
    for timing in {"FrameTime": 40}, {"FrameTimeVector": [0, 30, 50, 40, 40]}:
        expect(
            read(save("in.dcm", dataset(values, "3.1", NumberOfFrames=5, **RGB, **timing))), values[:, None], None, 0.04
        )


@pytest.mark.parametrize(("dtype", "element"), [("f4", "FloatPixelData"), ("f8", "DoubleFloatPixelData")])
def test_floats(dtype, element):
    values = (VOLUME / -7).astype(dtype)
    data = dataset(values, "30", PixelData=None, **{element: values.tobytes()}, **groups(range(4)))
    expect(read(save("in.dcm", data)), values, GRID)
    Path("in.dcm").write_bytes(Path("in.dcm").read_bytes()[:-1])
    assert "truncated" in refusal("convert in.dcm -o out.nii")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("slots", [1, 3])
def test_spect(sign, slots):
    values = SERIES[:slots]
    detector = item(**position(0 if sign > 0 else 3), **orientation())
    tags = {"DetectorInformationSequence": [detector], "SpacingBetweenSlices": 2 * sign, "PixelSpacing": [0.75, 0.5]}
    tags |= {"SliceVector": [1, 2, 3, 4] * slots, "TimeSlotVector": np.repeat(range(1, slots + 1), 4).tolist()}
    data = dataset(values[:, ::sign], "20", Modality="NM", NumberOfFrames=4 * slots, **tags)
    expect(read(save("in.dcm", data)), values[..., None], GRID)


def segmentation(masks, kind="BINARY"):
    """Without the empty frames. 5 x 7 pixels fill no whole number of bytes."""
    places = [(z, number) for number, mask in masks.items() for z in range(len(mask))[::-1] if mask[z].any()]
    frames = np.array([masks[number][z] for z, number in places], "u1")
    tags = {"Modality": "SEG", "SegmentationType": kind, "Rows": 5, "Columns": 7, "SeriesInstanceUID": "2.25.7"}
    if kind == "BINARY":
        tags |= {"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0}
        frames = np.packbits(frames, bitorder="little")
    return dataset(frames, "66.4", **tags, **groups(*zip(*places, strict=True)))


LABELS = np.array([0, 2, 300])[noise((6, 5, 7)) % 3] * np.array([1, 0, 1, 0, 0, 1])[:, None, None]


@pytest.mark.parametrize("syntax", [pydicom.uid.ExplicitVRLittleEndian, pydicom.uid.DeflatedExplicitVRLittleEndian])
def test_segments_become_a_label_map(syntax):
    data = segmentation({number: number == LABELS for number in (2, 300)})
    data.file_meta.TransferSyntaxUID = syntax
    expect(read(save("in.dcm", data)), LABELS, GRID)


def test_segments_that_overlap_or_are_fractional_become_channels():
    for kind, masks in ("BINARY", [LABELS > 0, LABELS > 2]), ("FRACTIONAL", [9 * (LABELS == 2), 200 * (LABELS > 2)]):
        found = read(save("in.dcm", segmentation(dict(enumerate(masks, 1)), kind)))
        expect(found, np.stack(masks, axis=-1), GRID)
        assert "each is a channel" in found.said


@pytest.mark.parametrize("layout", ["one series", "a series for each phase", "a series for each slice"])
def test_apply_takes_a_time_series(layout):
    for t, z in np.ndindex(3, 4):
        number = {"one series": 0, "a series for each phase": t, "a series for each slice": z}[layout]
        tags = {"SeriesInstanceUID": f"2.25.{9 - number}", "SeriesNumber": number, "TriggerTime": 60 * t}
        save(f"in/{9 - t}{z}.dcm", dataset(SERIES[t, z], **plane(z), **tags))
    save_slices("reference/", VOLUME)
    run(f"apply {identity()} in --reference reference --interpolation nearest -o out.nrrd")
    expect(load("out.nrrd"), SERIES, GRID, None if "phase" in layout else 0.06)


def test_the_images_are_taken_from_a_radiotherapy_export():
    save_slices("in/", VOLUME, Modality="CT")
    dose = {"Modality": "RTDOSE", "SeriesInstanceUID": "2.25.2", "DoseGridScaling": 0.5, "NumberOfFrames": 4}
    save("in/dose.dcm", dataset(VOLUME, "481.2", GridFrameOffsetVector=[0, 2, 4, 6], **dose, **plane(0)))
    save("in/structures.dcm", dataset(None, "481.3", Modality="RTSTRUCT", SeriesInstanceUID="2.25.3"))
    save("in/segments.dcm", segmentation({1: LABELS > 0}))
    expect(read("in"), VOLUME, GRID)
    expect(read("in --uid 2.25.2"), VOLUME / 2, GRID)
    said = refusal("convert in/structures.dcm -o out.nii")
    assert "RT Structure Set" in said and "plastimatch convert" in said


def test_what_is_lacking_is_named():
    video = dataset(VOLUME[0], PixelData=pydicom.encaps.encapsulate([b"film"]))
    for syntax in pydicom.uid.MPEG4HP41, pydicom.uid.HTJ2KLossless:
        video.file_meta.TransferSyntaxUID = syntax
        said = refusal(f"convert {save('in.dcm', video)} -o out.nii")
        assert syntax in said and "damaged" not in said
    spectrum = dataset(None, "4.2", Rows=1, Columns=1)
    assert "no image: MR Spectroscopy" in refusal(f"convert {save('in.dcm', spectrum)} -o out.nii")


# pydicom comes with these. Its own decoder for JPEG is Pillow, which may round differently.
@pytest.mark.parametrize(
    "name",
    [
        path.name
        for pattern in ("SC_*", "ExplVR_BigEnd.dcm", "examples_*color*", "examples_jpeg2k*")
        for path in SAMPLES.glob(pattern)
    ],
)
def test_colour_files_of_other_programs(name):
    if "jls" in name or name == "SC_rgb_jpeg_gdcm.dcm":  # Pillow lacks these codecs.
        expected = pydicom.dcmread(SAMPLES / "SC_rgb_rle.dcm").pixel_array
    else:
        expected = pydicom.dcmread(SAMPLES / name).pixel_array
    assert np.abs(read(SAMPLES / name).values.squeeze() - expected.astype(float)).mean() < 1
