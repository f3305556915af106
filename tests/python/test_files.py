import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from kinds import assert_like_file, program, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import texture

import voxflow

pytest_plugins = ["pair_files"]
pytestmark = pytest.mark.usefixtures("files")
PAIR = {"fixed": "fixed.nii", "moving": "moving.nii"}


def test_a_result_saves_itself_in_every_convention_as_the_program_does():
    result = voxflow.register(**PAIR, preset="motion")
    lines = program("convert", "--help").split("Conventions:\n")[1].split("\n\n")[0].splitlines()
    conventions = {line.split()[0] for line in lines} - {"aladin", "flirt", "transformix"}
    assert len(conventions) >= 11
    for name in conventions:
        ending = ".npy" if name.startswith("voxels") else ".nii"
        result.save("ours" + ending, name)
        program(
            "convert", "field.nii", "--to", name, "--fixed", "fixed.nii", "--moving", "moving.nii", "-o", "own" + ending
        )
        ours, theirs = (
            np.load(file) if ending == ".npy" else voxflow.read(file).array
            for file in ("ours" + ending, "own" + ending)
        )
        assert_allclose(ours, theirs, atol=1e-4)
        assert_like_file(voxflow.read_transform("ours" + ending, name, **PAIR).field, "field.nii")
    result.save("parameters.txt", "transformix")
    assert "DeformationFieldTransform" in Path("parameters.txt").read_text()


@pytest.mark.parametrize("convention", ["itk", "flirt", "aladin"])
def test_the_alignment_is_saved_and_never_applied_twice(convention):
    result = voxflow.register(**PAIR, preset="motion", init=sitk.TranslationTransform(3, (1, -0.6, 0.3)))
    result.save_alignment("matrix.txt", convention)
    assert_allclose(voxflow.read_transform("matrix.txt", convention, **PAIR), result.alignment, atol=1e-5)
    result.save("aligned.nii")
    result.save_alignment("aligned.mat")
    for chain in (["aligned.nii", "aligned.mat"], [result, result.alignment]):
        with pytest.raises(voxflow.DataError, match="already holds the alignment"):
            voxflow.warp("moving.nii", chain)


def test_no_input_is_replaced():
    result, before = voxflow.register(**PAIR, preset="motion"), Path("fixed.nii").read_bytes()
    with pytest.raises(voxflow.DataError, match="fixed.nii"):
        result.save("fixed.nii")
    assert Path("fixed.nii").read_bytes() == before


@pytest.mark.parametrize("ending", [".mha", ".nrrd", ".nii.gz"])
def test_saved_fields_and_vectors_are_the_program_s(ending):
    voxflow.compose("field.nii").save("copy" + ending)
    assert_like_file(voxflow.compose("copy" + ending), "field.nii")
    program("apply", "field.nii", "vectors.nii", "--quantity", "vector-voxel", "-o", "theirs" + ending)
    voxflow.warp("vectors.nii", "field.nii", quantity="vector-voxel").save("ours" + ending)
    assert_like_file("ours" + ending, "theirs" + ending)


def test_point_files_keep_their_columns():
    Path("marks.csv").write_text("name,x,y,z\napex,9,8,7\nbase,3,4,5\n")
    flags = ["--coordinates", "voxel", "--fixed", "fixed.nii", "--moving", "moving.nii"]
    program("points", "field.nii", "marks.csv", "--from", "moving", *flags, "-o", "theirs.csv", "-q")
    moved = voxflow.warp_points(
        "marks.csv", "field.nii", from_="moving", coordinates="voxel", output="ours.csv", **PAIR
    )
    assert Path("ours.csv").read_text() == Path("theirs.csv").read_text()
    assert_allclose(moved, np.loadtxt("ours.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)), atol=1e-4)
    for points in ("marks.csv", [[1, 2, 3]]):
        with pytest.raises(voxflow.UsageError, match="add coordinates='lps'"):
            voxflow.warp_points(points, "field.nii", from_="fixed")


def test_a_sheared_file_is_warped_and_indexed_as_by_the_program():
    moving = nibabel.load("moving.nii")
    sheared = moving.affine @ (np.eye(4) + 0.15 * np.eye(4, k=1) * [0, 0, 1, 0])
    nibabel.save(nibabel.Nifti1Image(moving.get_fdata(dtype="f4"), sheared), "tilted.nii")
    program("apply", "field.nii", "tilted.nii", "-o", "theirs.nii")
    assert_like_file(voxflow.warp("tilted.nii", "field.nii"), "theirs.nii")
    with pytest.warns(voxflow.VoxflowWarning, match="shear"):
        place = voxflow.warp_points(
            [[3, 4, 9]], np.eye(4), from_="moving", coordinates="voxel", output_coordinates="ras", moving="tilted.nii"
        )
    assert_allclose(place[0], (sheared @ [3, 4, 9, 1])[:3], atol=1e-4)


def test_arrays_are_saved_with_their_spacing_and_tiff_takes_one():
    values = np.arange(60, dtype=np.int16).reshape(3, 4, 5)
    voxflow.save(values, "array.nrrd", spacing=(3, 2, 1))
    image = voxflow.read("array.nrrd")
    assert (image.spacing, image.array.dtype) == ((1, 2, 3), np.int16)
    assert_array_equal(image, values)
    sitk.WriteImage(sitk.GetImageFromArray(values), "stack.tif")
    with pytest.raises(voxflow.UsageError, match="voxflow.read"):
        voxflow.register("stack.tif", "stack.tif", spacing=2)


def test_advice_and_errors_name_the_file():
    with pytest.warns(voxflow.VoxflowWarning, match="moving_labels.nii: looks like a label map") as caught:
        voxflow.warp("moving_labels.nii", "field.nii")
    assert caught[0].filename == __file__
    write_scene("void.nii", (8, 8, 8), (0, 0, 0), (1, 1, 1), lambda points: texture(points) * np.nan)
    for name in ("absent.nii", "void.nii", os.fsdecode(b"caf\xe9.nii")):
        with pytest.raises(voxflow.DataError, match=f"^{name}: "):
            voxflow.register("fixed.nii", name)
    with pytest.raises(TypeError, match="image must be .* or a path"):
        voxflow.warp(np.ones((4, 4, 4)), "field.nii")


def test_devices_are_the_program_s():
    rows = voxflow.devices()
    assert sum(row["is_default"] for row in rows) == 1
    assert all(row["name"] in program("devices") for row in rows)
