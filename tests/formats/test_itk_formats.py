from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from program import FLIP, OBLIQUE, affine, attempt, expect, identity, itk_image, load, noise, read, refusal, run

UPRIGHT = affine((0.5, 0.75, 2), (10, -20, 30))
# What ITK's writer keeps of the geometry.
VOLUMES = {"mnc": OBLIQUE, "h5": OBLIQUE, "mrc": UPRIGHT, "gipl": UPRIGHT, "gipl.gz": UPRIGHT, "vtk": UPRIGHT}
MINC_SAMPLES = Path(nibabel.__file__).parent / "tests" / "data"


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("ending", VOLUMES)
def test_volumes(ending, dtype):
    # With eight columns, an MRC file starts as an old DICOM file does.
    values = noise((4, 6, 8), dtype)
    sitk.WriteImage(itk_image(values, VOLUMES[ending]), f"in.{ending}")
    expect(read(f"in.{ending}"), values, VOLUMES[ending])


@pytest.mark.parametrize("ending", ["mnc", "h5", "vtk"])
def test_channels_and_fields(ending):
    values = noise((4, 6, 7, 3), "f4")
    sitk.WriteImage(itk_image(values, UPRIGHT, is_vector=True), f"in.{ending}")
    expect(read(f"in.{ending} --image"), values, UPRIGHT)
    if ending != "h5":
        expect(read(f"in.{ending} --to itk"), values, UPRIGHT)


def test_frames():
    values = noise((3, 4, 6, 7))
    image = sitk.GetImageFromArray(values, isVector=False)
    image.SetSpacing((0.5, 0.75, 2, 3))
    sitk.WriteImage(image, "in.h5")
    expect(read("in.h5"), values, affine((0.5, 0.75, 2)), 3)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("ending", ["png", "PNG", "jpg", "bmp"])
def test_pictures(ending, channels):
    # Of one hue, as JPEG decoders differ in how they interpolate colours.
    values = noise((6, 7, 1), "u1") + 40 * np.arange(channels, dtype="u1")
    sitk.WriteImage(itk_image(values.squeeze(), affine(), channels > 1), f"in.{ending.lower()}")
    expected = sitk.ReadImage(f"in.{ending.lower()}")
    Path(f"in.{ending.lower()}").rename(f"in.{ending}")
    found = read(f"in.{ending}")
    np.testing.assert_allclose(
        found.values.squeeze(), sitk.GetArrayFromImage(expected), atol=2 if ending == "jpg" else 0
    )


@pytest.mark.parametrize("name", ["small.mnc", "minc2_4d.mnc", "tiny.mnc"])
def test_files_of_minc_tools_lie_where_nibabel_puts_them(name):
    expected = nibabel.load(MINC_SAMPLES / name)
    found = read(MINC_SAMPLES / name)
    np.testing.assert_allclose(found.values.squeeze(), expected.get_fdata(), rtol=1e-5)
    np.testing.assert_allclose(found.affine, FLIP @ expected.affine[:, [2, 1, 0, 3]])


def expect_no_silent_truncation(name):
    whole, content = read(name), Path(name).read_bytes()
    for size in {20, *(len(content) - lost for lost in (1, 3, 30, len(content) // 10, len(content) // 2))}:
        Path(name).write_bytes(content[:size])
        done = attempt(f"convert {name} -o cut.nrrd")
        assert done.returncode in (0, 3), done.stderr
        if done.returncode == 0:
            expect(load("cut.nrrd"), whole.values, whole.affine)
        else:
            assert name in done.stderr


@pytest.mark.parametrize("ending", [*VOLUMES, "png", "jpg", "bmp", "jp2"])
def test_a_file_that_is_cut_short_is_refused(ending):
    values = noise((8, 16, 16)) + 300 if ending in VOLUMES else noise((64, 64), "u1")
    sitk.WriteImage(sitk.GetImageFromArray(values), f"in.{ending}")
    expect_no_silent_truncation(f"in.{ending}")


def test_minc_1_that_is_cut_short_is_refused():
    Path("in.mnc").write_bytes((MINC_SAMPLES / "tiny.mnc").read_bytes())
    expect_no_silent_truncation("in.mnc")


def test_vtk_as_text():
    values = noise((4, 6, 7)) + 300
    header = "# vtk DataFile Version 3.0\nscan\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 7 6 4\n"
    header += "SPACING 0.5 0.75 2\nORIGIN 10 -20 30\nPOINT_DATA 168\nSCALARS v short 1\nLOOKUP_TABLE default\n"
    Path("in.vtk").write_text(header + " ".join(map(str, values.ravel())) + "\n")
    expect(read("in.vtk"), values, UPRIGHT)
    expect_no_silent_truncation("in.vtk")


def test_a_file_in_no_format_is_not_called_damaged():
    Path("in.mgz").write_bytes(bytes(range(256)) * 9)
    said = refusal("convert in.mgz -o out.nii")
    assert "convert it to NIfTI" in said and "damaged" not in said


def test_they_serve_as_input_and_reference():
    values = noise((4, 6, 7))
    for name in "in.mrc", "reference.h5":
        sitk.WriteImage(itk_image(values, UPRIGHT), name)
    run(f"apply {identity()} in.mrc --reference reference.h5 --interpolation nearest -o out.nrrd")
    expect(load("out.nrrd"), values, UPRIGHT)
