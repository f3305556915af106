"""NIfTI, MetaImage and NRRD."""

import itertools
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

from program import FLIP, OBLIQUE, expect, identity, itk_image, noise, read, refusal, run

STACK = noise((2, 4, 6, 7, 5))


@pytest.mark.parametrize("order", itertools.permutations(range(3)), ids=str)
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti_with_its_axes_in_every_order(order, kind):
    matrix = OBLIQUE[:, [*order, 3]] * [1, -1, 1, 1]
    image = kind(STACK.transpose(3, 2, 1, 0, 4), FLIP @ matrix)
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 2500
    nibabel.save(image, "in.nii.gz")
    expect(read("in.nii.gz"), STACK, matrix, 2.5)
    for between in "between.mha", "between.nrrd", "between.ome.tif":
        run(f"convert in.nii.gz -o {between}")
        run(f"convert {between} -o out.nii")
        back = nibabel.load("out.nii")
        np.testing.assert_array_equal(back.dataobj, image.dataobj)
        np.testing.assert_allclose(back.affine, image.affine, atol=1e-5)
        assert back.header.get_zooms()[3] == 2.5


@pytest.mark.parametrize("ending", ["nii.gz", "mha", "nrrd"])
def test_simpleitk_reads_back_its_own(ending):
    image = itk_image(STACK[0], OBLIQUE, is_vector=True)
    sitk.WriteImage(image, f"in.{ending}", useCompression=True)
    run(f"convert in.{ending} -o out.{ending}")
    back = sitk.ReadImage(f"out.{ending}")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(back), STACK[0])
    assert back.IsSameImageGeometryAs(image, 1e-5, 1e-5)


def save_nrrd(values, kinds, **keys):
    columns = iter(OBLIQUE[:3, :3].T)
    directions = [next(columns) if kind == "domain" else [np.nan] * 3 for kind in kinds]
    header = {"space": "left-posterior-superior", "space origin": OBLIQUE[:3, 3], "space directions": directions}
    nrrd.write("in.seq.nrrd", values, header | {"kinds": kinds} | keys)


@pytest.mark.parametrize("axes", ["TXYZ", "XYZT", "CXYZT", "XYZTC", "XYZCT", "TXYZC"])
def test_slicers_sequences(axes):
    values = STACK if "C" in axes else STACK[..., :1]
    stored = values.transpose(["TZYXC".index(axis) for axis in axes.ljust(5, "C")])
    place = axes.index("T")
    keys = {f"axis {place} index type": "numeric", f"axis {place} index values": "1 3.5"}
    kinds = [{"T": "list", "C": "vector"}.get(axis, "domain") for axis in axes]
    save_nrrd(stored if "C" in axes else stored[..., 0], kinds, **keys)
    expect(read("in.seq.nrrd"), values, OBLIQUE, 2.5)
    run("convert in.seq.nrrd -o out.seq.nrrd")
    assert nrrd.read_header("out.seq.nrrd")[f"axis {len(axes) - 1} index values"] == "0 2.5"


def test_slicers_multi_volumes_and_sequences_without_times():
    stored, kinds = STACK[..., 0].transpose(0, 3, 2, 1), ["list", "domain", "domain", "domain"]
    keys = {"NumberOfFrames": "2", "FrameLabels": "0.0,2500.0", "FrameIdentifyingDICOMTagUnits": "ms"}
    save_nrrd(stored, kinds, **{f"MultiVolume.{key}": value for key, value in keys.items()})
    expect(read("in.seq.nrrd"), STACK[..., :1], OBLIQUE, 2.5)
    save_nrrd(stored, kinds, labels=["frame", "", "", ""])
    expect(read("in.seq.nrrd"), STACK[..., :1], OBLIQUE)


def test_nrrd_in_bzip2_is_not_called_damaged():
    nrrd.write("in.nrrd", STACK[0, ..., 0], {"encoding": "bzip2"})
    said = refusal("convert in.nrrd -o out.nii")
    assert "save it as raw or gzip" in said and "damaged" not in said


def test_convert_picks_a_channel_and_a_type():
    sitk.WriteImage(itk_image(STACK[0], OBLIQUE, is_vector=True), "in.mha")
    found = read("in.mha --channel 3 --type float64")
    expect(found, STACK[0, ..., 3], OBLIQUE)
    assert found.values.dtype == "f8"
    assert "0 to 4" in refusal("convert in.mha --channel 5 -o out.nii")


def test_what_may_be_a_field_is_an_image_only_on_request():
    values = noise((3, 4, 6, 7), "f4")
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4)), "in.nii")
    assert "no stated convention" in refusal("convert in.nii -o out.nii")
    expect(read("in.nii --image"), values)


@pytest.mark.parametrize(
    "line",
    [
        "register a.mha a.mha -o out.nii --dry-run",
        "register a.mha a.mha -o out.nii",
        "register a.mha a.mha -o out.mha --warped out.nii --dry-run",
        "register a.mha a.mha -o out.mha --inverse out.nii --dry-run",
        "series a.mha a.mha -o out --dry-run",
        "apply identity.tfm a.mha --reference a.mha -o out.nii",
        "compose identity.tfm --reference a.mha -o out.nii",
        "invert identity.tfm --reference a.mha -o out.nii",
        "average a.mha a.mha -o out.nii",
    ],
)
def test_an_axis_too_long_for_nifti_is_found_before_the_work(line):
    sitk.WriteImage(sitk.GetImageFromArray(noise((2, 2, 40000), "u1")), "a.mha")
    identity()
    # A device that does not exist shows that none was needed.
    assert "at most 32767" in refusal(line if "--dry-run" in line else line + " --device no-such-device")
    assert not list(Path().glob("out*"))
