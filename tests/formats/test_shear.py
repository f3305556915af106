from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

from dicom_files import GRID, save_slices
from program import FLIP, affine, expect, identity, itk_image, load, read, refusal, run, texture

TILTED = GRID @ affine(direction=np.array([[1, 0, 0], [0, 1, -0.7], [0, 0, 1]]))
SHEARED = GRID @ affine(direction=np.array([[1, 0.3, 0.6], [0, 1, -0.7], [0, 0, 1]]))
SHAPE = (5, 6, 8)


def points_of(matrix, shape):
    return np.moveaxis(np.indices(shape)[::-1], 0, -1) @ matrix[:3, :3].T + matrix[:3, 3]


def ramp(matrix, shape=SHAPE):
    return 10000 + points_of(matrix, shape) @ [100, 200, -150]


def within(found, matrix):
    indices = points_of(np.linalg.inv(matrix) @ found.affine, found.values.shape[1:4])
    return ((indices > -1e-4) & (indices < np.array(SHAPE[::-1]) - 1 + 1e-4)).all(axis=-1)


def save(name, values, matrix):
    if name == "dicom":
        save_slices("dicom/", values.round().astype("u2"), matrix)
    elif name.endswith(".nii"):
        nibabel.save(nibabel.Nifti1Image(values.T, FLIP @ matrix), name)
    elif name.endswith(".nrrd"):
        header = {"space": "LPS", "space origin": matrix[:3, 3], "space directions": matrix[:3, :3].T}
        nrrd.write(name, values.T, header)
    else:
        sitk.WriteImage(itk_image(values, matrix), name)


@pytest.mark.parametrize("name", ["dicom", "in.nii", "in.mha", "in.nrrd", "in.h5"])
def test_each_voxel_keeps_its_place(name):
    matrix = TILTED if name == "dicom" else SHEARED
    save(name, ramp(matrix), matrix)
    np.testing.assert_allclose(read(name).affine, matrix, atol=1e-5)
    # The first samples the sheared voxels on the device; the second resamples them as it reads them.
    for line in f"apply {identity()} {name} --reference {name} --type float32", f"average {name}":
        assert "sheared by" in run(f"{line} -o out.nrrd")
        found = load("out.nrrd")
        axes = found.affine[:3, :3] / np.linalg.norm(found.affine[:3, :3], axis=0)
        np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-9)
        inside = within(found, matrix)
        assert inside.sum() > 0.7 * np.prod(SHAPE)
        np.testing.assert_allclose(found.values.squeeze()[inside], ramp(found.affine, inside.shape)[inside], atol=1)
        assert found.values.min() == 0


def test_labels_get_no_new_values():
    labels = (np.random.default_rng(0).integers(1, 4, SHAPE) * 10).astype("u1")
    save("in.nii", labels, SHEARED)
    run("average in.nii --vote -o out.nrrd")
    assert set(np.unique(load("out.nrrd").values)) == {0, 10, 20, 30}


def test_indices_count_the_files_own_voxels():
    save("in.nii", ramp(SHEARED), SHEARED)
    Path("in.csv").write_text("i,j,k\n1,2,4\n")
    coordinates = "--coordinates voxel --output-coordinates lps"
    run(f"points {identity()} in.csv --from fixed --fixed in.nii {coordinates} -o out.csv")
    np.testing.assert_allclose(
        np.loadtxt("out.csv", delimiter=",", skiprows=1), (SHEARED @ [1, 2, 4, 1])[:3], atol=1e-4
    )
    assert "sheared" in refusal("convert identity.tfm --to flirt --fixed in.nii --moving in.nii -o out.txt")


def test_nifti_keeps_a_shear_in_its_sform_alone():
    save("dicom", ramp(TILTED), TILTED)
    run("convert dicom -o out.nii")
    assert nibabel.load("out.nii").header["qform_code"] == 0
    expect(read("out.nii"), ramp(TILTED).round(), TILTED)


def test_a_tilted_scan_lies_on_an_upright_one():
    values = texture((16, 48, 24))
    # Each slice starts one row further on.
    tilted = np.array([values[z, z : z + 32] for z in range(16)])
    save("upright.nii", values[:, 12:36], affine((1, 1, 2), (0, 12, 0)))
    save("tilted.nii", tilted, affine(direction=np.array([[1, 0, 0], [0, 1, 1], [0, 0, 2]])))
    run("register upright.nii tilted.nii -o field.nrrd")
    assert np.abs(load("field.nrrd").values[0, 4:12, 6:18]).mean() < 0.1
