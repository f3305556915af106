"""What a result can do, on arrays whose motion is known."""

import io
import pickle
import sys

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import inner, mean_error, pair, points_of, ripple, texture

import voxflow

SPACING = (1.5, 1, 1.25)
FIXED, MOVING, TRUTH = pair((18, 24, 28), SPACING)


@pytest.fixture(scope="module")
def result():
    return voxflow.register(FIXED, MOVING, spacing=SPACING, preset="motion")


def linear_field(gradient, shape, spacing=1):
    return np.tensordot(gradient, points_of(shape, spacing), 1)


def test_it_inverts_and_composes(result):
    back = result.invert()
    assert inner(abs(back.warp(FIXED) - MOVING), 3).mean() < 0.01
    assert mean_error(result.compose(back).field, 0 * TRUTH) < 0.02
    assert_array_equal(voxflow.invert(tuple(result.field), spacing=SPACING), back.field)
    assert_allclose(voxflow.warp(MOVING, [result, back]), result.compose(back).warp(MOVING), atol=1e-5)
    assert mean_error(voxflow.average([result, [result, back]]).field, result.field / 2) < 0.02
    assert_allclose(voxflow.average([result], weights=[0.5], sum=True).field, result.field / 2)


def test_the_inverse_lies_on_the_moving_grid():
    moving = texture(points_of((30, 36), 0.8))
    result = voxflow.register(texture(points_of((24, 28)) + 0.7), moving, moving_spacing=0.8, preset="motion")
    back = result.invert()
    assert (back.spacing, back.moving_shape) == (0.8, (24, 28))
    assert mean_error(back.field, np.full((2, 30, 36), -0.7)) < 0.1
    assert_allclose(result.warp_points((8, 12), from_="fixed", coordinates="voxel"), (8.7 / 0.8, 12.7 / 0.8), atol=0.15)


def test_points_follow_the_axes_either_way(result):
    points = np.array([[12, 10, 15], [np.nan, 0, 0], [15, 14, 20]])
    moved = result.warp_points(points, from_="fixed")
    assert_allclose(moved[::2], (points + ripple(points.T).T)[::2], atol=0.2)
    assert np.isnan(moved[1]).all()
    assert_allclose(result.warp_points(moved, from_="moving")[::2], points[::2], atol=1e-3)
    scores = result.evaluate(fixed_points=points[::2], moving_points=moved[::2] + [0, 3, 4])
    assert scores["after"]["landmark_error_mm"] == pytest.approx(5, abs=1e-4)


def test_matrices_stay_matrices():
    first, second = np.array([[1, 0.5, 2], [0, 1, 0], [0, 0, 1]]), np.diag([2.0, 3, 1])
    assert_allclose(voxflow.compose(first.tolist(), second), second @ first)
    assert_allclose(voxflow.invert(first.tolist()), np.linalg.inv(first))
    field = voxflow.compose(first, reference=np.zeros((4, 5)), spacing=(2, 1))
    assert_allclose(field, [0.5 * np.indices((4, 5))[1] + 2, np.zeros((4, 5))], atol=1e-6)


@pytest.mark.parametrize("shape", [(7, 8), (6, 7, 8)])
def test_strain_counts_along_the_axes(shape):
    ndim, spacing = len(shape), SPACING[: len(shape)]
    gradient = np.array([[0.2, 0.1, 0], [-0.3, 0.1, 0.2], [0.15, 0, -0.4]])[:ndim, :ndim]
    expected = (gradient + gradient.T + gradient.T @ gradient) / 2
    field, labels = linear_field(gradient, shape, spacing), np.full(shape, 7)
    found = voxflow.strain(field, spacing=spacing, labels=labels)
    assert_allclose(found.tensor, np.tile(expected[np.triu_indices(ndim)], (*shape, 1)), atol=1e-5)
    assert_allclose(found.principal[..., 0], np.linalg.eigvalsh(expected)[-1], atol=1e-4)
    assert_allclose(pandas.DataFrame(found.by_label)["magnitude_mean"], np.linalg.norm(expected), atol=1e-5)
    [row] = voxflow.jacobian_by_label(field, labels, spacing=spacing, log=True)
    assert (row["label"], row["log_jacobian_mean"]) == (
        7,
        pytest.approx(np.log(np.linalg.det(np.eye(ndim) + gradient)), abs=1e-5),
    )
    assert_allclose(voxflow.jacobian(field, spacing=spacing, remove_affine=True), 1, atol=1e-4)


@pytest.mark.parametrize("ndim", [2, 3])
def test_vectors_and_tensors_in_arrays_turn_with_the_tissue(ndim):
    shape, upper = (9,) * ndim, np.triu_indices(ndim)
    turn = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])[:ndim, :ndim]
    field = np.tensordot(turn - np.eye(ndim), points_of(shape) - 4, 1)
    vector, tensor = np.array([1.0, 2, 3])[:ndim], np.array([[1.0, 2, 3], [2, 4, 5], [3, 5, 6]])[:ndim, :ndim]
    for quantity, value, expected in [
        (None, vector, vector),
        ("vector-voxel", vector, turn.T @ vector),
        ("tensor-voxel", tensor[upper], (turn.T @ tensor @ turn)[upper]),
    ]:
        turned = voxflow.warp(np.tile(value, (*shape, 1)), field, quantity=quantity)
        assert_allclose(turned[(4,) * ndim], expected, atol=1e-4)


def test_means_and_votes():
    ones = np.ones((3, 4), np.uint8)
    assert_allclose(voxflow.average([ones, 3 * ones, np.nan * ones], weights=[1, 3, 5]), 2.5 * ones)
    assert_array_equal(voxflow.average([ones, 3 * ones, 3 * ones], vote=True), 3 * ones)
    assert_allclose(voxflow.average([TRUTH, 0 * TRUTH]), TRUTH / 2, atol=1e-6)


def test_it_shows_its_preview_and_writes_its_page(result, tmp_path):
    picture = np.asarray(Image.open(io.BytesIO(result._repr_png_())))
    assert min(picture.shape[:2]) > 200 and picture.std() > 10
    result.save_preview(tmp_path / "look.png")
    assert (tmp_path / "look.png").read_bytes() == result._repr_png_()
    labels = np.indices(result.field.shape[1:])[-1] // 10
    result.save_preview(tmp_path / "lines.png", fixed_contours=labels, moving_contours=labels)
    orange = [
        (np.asarray(Image.open(tmp_path / name)) == (255, 150, 0)).all(-1).any() for name in ("look.png", "lines.png")
    ]
    assert orange == [False, True]
    result.save_report(tmp_path / "look.html")
    assert result.verdict["reasons"][0][:20] in (tmp_path / "look.html").read_text()
    assert "good" in repr(result)
    copy = pickle.loads(pickle.dumps(result))
    assert copy._repr_png_() is None
    assert_array_equal(copy.invert().field, result.invert().field)


def test_progress(capsys, monkeypatch):
    shares = []
    voxflow.register(FIXED, MOVING, preset="motion", progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    voxflow.register(FIXED, MOVING, preset="motion", progress=True)
    assert "100%" in capsys.readouterr().err
    monkeypatch.setattr(voxflow._progress, "_QUIET_SECONDS", 0)
    for in_notebook, progress in [(False, None), (True, None), (True, False)]:
        if in_notebook:
            monkeypatch.setitem(sys.modules, "ipykernel", sys)
        voxflow.register(FIXED, MOVING, preset="motion", progress=progress)
        assert bool(capsys.readouterr().err) == (in_notebook and progress is None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.warp_points(np.ones((3, 5)), from_="fixed"), r"points: its shape is \(3, 5\)"),
        (lambda result: result.warp_points([1, 2, 3], from_="fixed", coordinates="ras"), "must here be one of voxel"),
        (lambda result: result.strain(labels=np.ones(FIXED.T.shape)), r"labels: its shape is \(28, 24, 18\)"),
        (lambda result: result.evaluate(fixed_labels=FIXED > 0.5), "go together"),
        (lambda result: result.evaluate(fixed=FIXED, moving=MOVING.T), "moving: its shape"),
        (lambda result: result.warp(MOVING, quantity="vector-voxel"), r"it has 1 channel"),
        (lambda result: result.warp(MOVING, quantity="vector-ras"), "for an array must be"),
        (lambda result: result.save("field.nii", "fsl"), "one of itk, slicer"),
        (lambda result: voxflow.jacobian(np.moveaxis(result.field, 0, -1)), r"field: its shape is \(18, 24, 28, 3\)"),
        (lambda result: voxflow.warp(MOVING, np.eye(4)), "name the output's with reference"),
        (lambda result: voxflow.warp(MOVING, np.eye(5)), r"field: its shape is \(5, 5\)"),
        (lambda result: voxflow.compose(), "empty"),
        (lambda result: voxflow.average([result, np.eye(4)]), r"images\[1\]: it has no grid"),
        (lambda result: voxflow.average([FIXED, MOVING], weights=[1]), "one number for each of 2"),
        (lambda result: voxflow.average([FIXED, MOVING.T]), r"images\[1\]: is not on the grid"),
    ],
)
def test_what_does_not_fit_is_named(result, call, message):
    with pytest.raises((voxflow.DataError, voxflow.UsageError), match=message):
        call(result)
