import os
import subprocess

import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose
from scenes import inner, mean_error, texture

import voxflow

ROTATIONS = {2: sitk.Euler2DTransform((0, 0), 2.0), 3: sitk.Euler3DTransform((0, 0, 0), 0.3, -0.2, 2.0)}
SHIFT = np.array([0.9, -0.6, 0.4])


def oblique_image(ndim, shift):
    grid = [(30, 26, 22)[:ndim], (5, -3, 8)[:ndim], (1, 1.2, 1.5)[:ndim], ROTATIONS[ndim].GetMatrix()]
    points = sitk.PhysicalPointSource(sitk.sitkVectorFloat64, *grid)
    image = sitk.GetImageFromArray(texture(np.moveaxis(sitk.GetArrayFromImage(points) + shift, -1, 0)))
    image.CopyInformation(points)
    return image


@pytest.mark.parametrize("ndim", [2, 3])
def test_itk_reads_the_field_as_we_do(ndim):
    fixed, moving = oblique_image(ndim, SHIFT[:ndim]), oblique_image(ndim, 0)
    result = voxflow.register(fixed, moving)
    vectors = np.moveaxis(sitk.GetArrayFromImage(result.field), -1, 0)
    assert mean_error(vectors, SHIFT[:ndim].reshape(-1, *[1] * ndim)) < 0.1

    theirs = sitk.Resample(moving, fixed, sitk.DisplacementFieldTransform(sitk.Image(result.field)))
    # ITK refuses to subtract images on different grids.
    difference = sitk.GetArrayFromImage(voxflow.warp(moving, result.field) - theirs)
    assert abs(inner(difference, ndim)).max() < 1e-4
    both = voxflow.warp(sitk.Compose(moving, 2 * moving), result)
    assert_allclose(
        *(inner(sitk.GetArrayFromImage(image), ndim) for image in (sitk.VectorIndexSelectionCast(both, 1), 2 * theirs)),
        atol=2e-4,
    )
    assert abs(inner(sitk.GetArrayFromImage(voxflow.jacobian(result) + 0 * fixed), ndim).mean() - 1) < 0.02


@pytest.mark.parametrize("start", [sitk.Euler2DTransform((4, 9), 0.05), sitk.Euler3DTransform((4, 9, 2), 0.05, 0, 0.1)])
def test_an_itk_transform_is_the_start(start):
    moving = oblique_image(start.GetDimension(), 0)
    fixed = sitk.Resample(moving, start, useNearestNeighborExtrapolator=True)
    grid = fixed.GetSize(), fixed.GetOrigin(), fixed.GetSpacing(), fixed.GetDirection()
    expected = sitk.TransformToDisplacementField(start, sitk.sitkVectorFloat64, *grid)
    field = voxflow.register(fixed, moving, init=start, warps=0).field
    assert abs(sitk.GetArrayFromImage(field - expected)).max() < 1e-4


def test_the_program_finds_the_same_field(tmp_path):
    fixed, moving = oblique_image(3, SHIFT), oblique_image(3, 0)
    sitk.WriteImage(fixed, tmp_path / "fixed.mha")
    sitk.WriteImage(moving, tmp_path / "moving.mha")
    words = [os.environ["VOXFLOW_PROGRAM"], "register", "fixed.mha", "moving.mha", "-o", "field.mha", "--lambda", "4"]
    subprocess.run(words, cwd=tmp_path, check=True)
    ours = voxflow.register(fixed, moving, lambda_=4).field
    assert_allclose(
        *(sitk.GetArrayFromImage(field) for field in (ours, sitk.ReadImage(tmp_path / "field.mha"))), atol=1e-4
    )


def test_what_does_not_fit_is_refused():
    image = oblique_image(3, 0)
    array = sitk.GetArrayFromImage(image)
    with pytest.raises(TypeError, match="moving must be a SimpleITK image"):
        voxflow.register(image, array)
    with pytest.raises(TypeError, match="moving is a SimpleITK image"):
        voxflow.register(array, image)
    with pytest.raises(voxflow.UsageError, match="spacing is for arrays"):
        voxflow.register(image, image, spacing=2)
    with pytest.raises(voxflow.DataError, match="one value for each voxel"):
        voxflow.register(image, sitk.Compose(image, image))
    with pytest.raises(voxflow.DataError, match="must have 3 components"):
        voxflow.jacobian(image)
    image.SetDirection((1, 0.3, 0, 0, 1, 0, 0, 0, 1))
    with pytest.raises(voxflow.DataError, match="fixed: its axes are sheared"):
        voxflow.register(image, image)


@pytest.mark.parametrize("ndim", [2, 3])
def test_a_b_spline_serves_in_memory_and_as_a_file(ndim, tmp_path):
    image = oblique_image(ndim, 0)
    spline = sitk.BSplineTransformInitializer(image, [2] * ndim)
    spline.SetParameters(np.random.default_rng(0).normal(0, 1, spline.GetNumberOfParameters()))
    whole = sitk.CompositeTransform([sitk.TranslationTransform(ndim, SHIFT[:ndim]), spline])
    sitk.WriteTransform(whole, tmp_path / "whole.h5")
    grid = image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
    field = sitk.TransformToDisplacementField(whole, sitk.sitkVectorFloat64, *grid)

    def assert_same(found, expected):
        assert_allclose(sitk.GetArrayFromImage(found), sitk.GetArrayFromImage(expected), atol=1e-4)

    assert_same(voxflow.warp(image, whole, reference=image, fill=0), sitk.Resample(image, whole))
    fixed = sitk.Resample(image, whole, useNearestNeighborExtrapolator=True)
    assert_same(voxflow.register(fixed, image, init=whole, warps=0).field, field)
    assert_same(voxflow.jacobian(whole, reference=image), voxflow.jacobian(field))
    point = image.TransformIndexToPhysicalPoint([12] * ndim)
    assert_allclose(voxflow.warp_points(whole.TransformPoint(point), whole, from_="moving"), point, atol=1e-5)
    there, here = ([*place, 0][:3] for place in (whole.TransformPoint(point), point))
    moved = voxflow.warp_points(there, f"[{tmp_path / 'whole.h5'},1]", from_="fixed", coordinates="lps")
    assert_allclose(moved, here, atol=1e-5)
    with pytest.raises(voxflow.UsageError, match="no grid of its own"):
        voxflow.warp(image, spline)


def test_without_a_field_an_image_is_resampled():
    image = oblique_image(3, 0)
    coarse = sitk.Resample(
        image, (9, 8, 7), sitk.Transform(), sitk.sitkLinear, image.GetOrigin(), (2.5,) * 3, image.GetDirection()
    )
    assert_allclose(*map(sitk.GetArrayFromImage, (voxflow.warp(image, reference=coarse), coarse)), atol=1e-4)


def test_a_warp_for_ants_moves_no_point_beyond_its_grid(tmp_path):
    field = sitk.GetImageFromArray(np.ones((4, 4, 4, 3), "f4"))
    field.SetMetaData("ITK_FileNotes", "voxflow-warp-1")
    sitk.WriteImage(field, tmp_path / "warp.nii")
    with pytest.warns(UserWarning, match="does not deform"):
        moved = voxflow.warp_points([[1, 1, 1], [9, 1, 1]], tmp_path / "warp.nii", from_="fixed", coordinates="lps")
    assert_allclose(moved, [[2, 2, 2], [9, 1, 1]])
