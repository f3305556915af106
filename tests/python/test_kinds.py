"""Each kind of image gives what the program gives, and comes back as that kind."""

import json
import sys
from types import SimpleNamespace

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from kinds import RAS, READERS, as_saved, assert_like_file, program
from numpy.testing import assert_allclose, assert_array_equal
from scenes import pair

import voxflow

pytest_plugins = ["pair_files"]
pytestmark = pytest.mark.usefixtures("files")


@pytest.fixture(params=READERS)
def read(request):
    return READERS[request.param]


def kind_of(image):
    return voxflow.Image if isinstance(image, str) else type(image)


def test_register_and_its_result(read):
    fixed = read("fixed.nii")
    result = voxflow.register(fixed, read("moving.nii"), preset="motion")
    program("apply", "field.nii", "moving_labels.nii", "-o", "labels.nii", "--interpolation", "label")
    program("invert", "field.nii", "--reference", "moving.nii", "-o", "inverse.nii")
    program("jacobian", "field.nii", "-o", "jacobian.nii")
    labels = voxflow.warp(read("moving_labels.nii"), "field.nii", interpolation="label")
    for image, name in [
        (result.field, "field.nii"),
        (labels, "labels.nii"),
        (result.invert().field, "inverse.nii"),
        (result.jacobian(), "jacobian.nii"),
    ]:
        assert type(image) is kind_of(fixed)
        assert_like_file(image, name, 2e-3)


def test_plain_fields(read):
    field = read("field.nii")
    program("compose", "field.nii", "field.nii", "-o", "twice.nii")
    program("average", "field.nii", "twice.nii", "--weights", "1,3", "-o", "mean.nii")
    program("strain", "field.nii", "--smooth", "2", "-o", "tensor.nii", "--magnitude", "magnitude.nii")
    strain = voxflow.strain(field, smooth=2)
    for image, name in [
        (voxflow.compose(field, field), "twice.nii"),
        (voxflow.average([field, read("twice.nii")], weights=[1, 3]), "mean.nii"),
        (strain.tensor, "tensor.nii"),
        (strain.magnitude, "magnitude.nii"),
    ]:
        assert type(image) is kind_of(field)
        assert_like_file(image, name)


def test_vectors_and_tensors_are_turned(read):
    turn = sitk.Euler3DTransform((0, 5, 20), 0.1, 0, 0.4)
    sitk.WriteTransform(turn, "turn.tfm")
    program("strain", "field.nii", "-o", "tensor.nii")
    has_header = not isinstance(read("fixed.nii"), sitk.Image) and not hasattr(read("fixed.nii"), "pixeltype")
    for name, quantity in [("vectors.nii", "vector-lps"), ("tensor.nii", "tensor-lps")][: 1 + has_header]:
        program("apply", "turn.tfm", name, "--reference", "fixed.nii", "-o", "turned.nii")
        turned = voxflow.warp(read(name), turn, reference="fixed.nii", quantity=None if has_header else quantity)
        assert_like_file(turned, "turned.nii")
        plain = voxflow.warp(read(name), turn, reference="fixed.nii", quantity="scalars")
        assert abs(as_saved(plain).array - as_saved(turned).array).max() > 0.01


def test_evaluate(read):
    names = {key: f"{key}.nii" for key in ("fixed", "moving", "fixed_labels", "moving_labels")}
    flags = [word for key, name in names.items() for word in ("--" + key.replace("_", "-"), name)]
    expected = json.loads(program("evaluate", "field.nii", *flags, "--mask", "fixed.nii", "--format", "json"))["after"]
    images = {key: read(name) for key, name in names.items()}
    found = voxflow.evaluate(read("field.nii"), **images, mask=images["fixed"])["after"]
    assert (found.keys(), found["region"]) == (expected.keys(), "mask")
    for key in ("dice", "similarity", "jacobian_min"):
        assert found[key] == pytest.approx(expected[key], abs=1e-3)


def test_a_4d_image_is_a_series(read):
    first = sitk.ReadImage("fixed.nii")
    whole = sitk.JoinSeries([first, sitk.Resample(sitk.ReadImage("moving.nii"), first, defaultPixelValue=0.5)], 0, 2.5)
    sitk.WriteImage(whole, "frames.nii")
    program("series", "frames.nii", "-o", "out", "--preset", "motion", "-q")
    found = voxflow.series(read("frames.nii"), preset="motion")
    assert [row["time_s"] for row in found] == [0, 2.5]
    assert type(found.corrected) is kind_of(read("frames.nii"))
    assert_like_file(found.corrected, "out/corrected.nii", 2e-3)
    assert_like_file(found.transforms[1].field, "out/field_0001.nii", 2e-3)


def test_points_and_matrices_are_in_each_library_s_world(read):
    image = read("fixed.nii")
    world = RAS if isinstance(image, nibabel.Nifti1Image) else np.eye(4)
    itk = sitk.DisplacementFieldTransform(sitk.ReadImage("field.nii", sitk.sitkVectorFloat64))
    point = sitk.ReadImage("fixed.nii").TransformIndexToPhysicalPoint((9, 8, 7))
    stated = {"coordinates": "lps"} if kind_of(image) is voxflow.Image else {}
    moved = voxflow.warp_points(world[:3, :3] @ point, read("field.nii"), from_="fixed", **stated)
    assert_allclose(world[:3, :3] @ moved, itk.TransformPoint(point), atol=1e-4)
    index = voxflow.warp_points([9, 8, 7], read("field.nii"), from_="fixed", coordinates="voxel", moving="moving.nii")
    expected = sitk.ReadImage("moving.nii").TransformPhysicalPointToContinuousIndex(itk.TransformPoint(point))
    assert_allclose(index, expected, atol=1e-4)

    shift = np.eye(4)
    shift[:3, 3] = world[:3, :3] @ [1, -0.5, 0.25]
    result = voxflow.register(image, "moving.nii", init=shift, preset="motion", affine_only=True)
    assert_allclose(result.alignment, shift, atol=1e-6)
    assert_allclose(as_saved(result.field).array[3, 4, 5], [1, -0.5, 0.25], atol=1e-4)


def test_transforms_of_itk():
    turn = sitk.Euler3DTransform((0, 5, 20), 0.05, 0, 0.1)
    field = sitk.DisplacementFieldTransform(sitk.ReadImage("field.nii", sitk.sitkVectorFloat64))
    both = sitk.CompositeTransform([turn, field])
    point = sitk.ReadImage("fixed.nii").TransformIndexToPhysicalPoint((9, 8, 7))
    assert_allclose(voxflow.warp_points(point, both, from_="fixed"), both.TransformPoint(point), atol=1e-4)
    assert_allclose(voxflow.invert(turn).TransformPoint(turn.TransformPoint(point)), point)
    sitk.WriteTransform(both, "both.h5")  # Only the helper program reads it.
    found = voxflow.warp_points(point, "both.h5", from_="fixed", coordinates="lps")
    assert_allclose(found, both.TransformPoint(point), atol=1e-4)


def test_a_transform_of_ants():
    ants = pytest.importorskip("ants")
    turn = ants.create_ants_transform(matrix=[[1, 0.1, 0], [0, 1, 0], [0.2, 0, 1]], center=(1, 2, 3))
    assert_allclose(voxflow.warp_points((4, 5, 6), turn, from_="fixed"), turn.apply_to_point((4, 5, 6)), atol=1e-5)


def test_nibabel_s_headers_are_heard():
    voxflow.convert("field.nii", "ras.nii", to="slicer")
    assert_like_file(voxflow.compose(nibabel.load("ras.nii")), "field.nii")
    field = nibabel.load("field.nii")
    with pytest.raises(voxflow.DataError, match="no stated convention"):
        voxflow.jacobian(nibabel.Nifti1Image(field.get_fdata(), field.affine))
    moving = nibabel.load("moving.nii")
    microns = nibabel.Nifti1Image(moving.get_fdata(), np.diag([1e3, 1e3, 1e3, 1]) @ moving.affine)
    microns.header.set_xyzt_units("micron")
    assert_allclose(voxflow.warp(microns, field).get_fdata(), voxflow.warp(moving, field).get_fdata(), atol=1e-4)
    field.set_sform(field.affine, "mni")
    assert voxflow.warp(moving, field).header["sform_code"] == 4


class Foreign:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class Standard(Foreign):
    """As the array API has it."""

    def __array_namespace__(self):
        return type("Namespace", (), {"asarray": Standard})


@pytest.mark.parametrize(("kind", "returned"), [(Foreign, np.ndarray), (Standard, Standard)])
def test_arrays_of_other_libraries(kind, returned):
    fixed, moving, _ = pair((24, 28))
    result, expected = voxflow.register(kind(fixed), kind(moving)), voxflow.register(fixed, moving)
    for image, values in [(result.field, expected.field), (result.warp(kind(moving)), expected.warp(moving))]:
        assert type(image) is returned
        assert_array_equal(image, values)


class Tensor(Foreign):
    """What voxflow uses of PyTorch's, which is too large to install for a test."""

    bfloat16 = np.dtype("V2")

    def __init__(self, values, device="cpu", dtype=None, requires_grad=False):
        super().__init__(values)
        self.device, self.dtype, self.requires_grad = device, dtype or values.dtype, requires_grad

    def __array__(self, dtype=None, copy=None):
        if self.device != "cpu" or self.dtype == Tensor.bfloat16 or self.requires_grad:
            raise TypeError("NumPy cannot take it")
        return self.values

    def to(self, device):
        return Tensor(self.values, device, self.dtype)

    def cpu(self):
        return self.to("cpu")

    def float(self):
        return Tensor(self.values.astype(np.float32), self.device)


def test_tensors_keep_their_device_and_type(monkeypatch):
    torch = SimpleNamespace(Tensor=Tensor, from_numpy=Tensor, bfloat16=Tensor.bfloat16)
    monkeypatch.setitem(sys.modules, "torch", torch)
    fixed, moving, _ = pair((24, 28))
    fixed, moving = fixed.astype(np.float32), moving.astype(np.float32)
    expected = voxflow.register(fixed, moving, preset="motion")
    result = voxflow.register(Tensor(fixed, "cuda"), Tensor(moving, "cuda", torch.bfloat16), preset="motion")
    assert result.field.device == "cuda"
    assert_array_equal(result.field.cpu(), expected.field)
    for values, axis in [(moving > 0.5, None), (moving.astype(np.float16), None), (np.stack([fixed, moving]), 0)]:
        warped = result.warp(Tensor(values, "cuda"), channel_axis=axis)
        assert (warped.device, warped.dtype) == ("cuda", values.dtype)
        assert_array_equal(warped.cpu(), expected.warp(values, channel_axis=axis))
    with pytest.raises(TypeError, match="image requires a gradient"):
        result.warp(Tensor(moving, requires_grad=True))


def test_an_array_of_labels_is_not_blended():
    labels, shift = np.zeros((24, 28), np.int64), np.full((2, 24, 28), 0.5)
    labels[:, 10:] = 4
    for values in labels, labels.astype(float):
        with pytest.warns(voxflow.VoxflowWarning, match="image: looks like a label map"):
            assert set(voxflow.warp(values, shift).flat) == {0, 4}
    assert set(voxflow.warp(labels, shift, interpolation="label").flat) == {0, 4}


def test_warp_names_swapped_arguments():
    with pytest.raises(TypeError, match="the image first"):
        voxflow.warp(voxflow.Transform(np.zeros((2, 8, 8))), np.zeros((8, 8)))
