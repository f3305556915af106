import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import inner, mean_error, pair, points_of, texture

import voxflow

FIXED, MOVING, TRUTH = pair((20, 24, 28))


@pytest.mark.parametrize(
    ("shape", "spacing"), [((20, 24, 28), None), ((18, 26, 34), (2, 1.3, 1)), ((40, 56), (1.5, 1))]
)
def test_components_follow_the_axes_in_the_unit_of_spacing(shape, spacing):
    fixed, moving, truth = pair(shape, spacing or 1)
    result = voxflow.register(fixed, moving, spacing=spacing)
    assert (result.field.shape, result.field.dtype) == (truth.shape, np.float32)
    assert mean_error(result.field, truth) < 0.15
    assert inner(abs(voxflow.warp(moving, result) - fixed), len(shape)).mean() < 0.01
    assert_array_equal(voxflow.jacobian(result), voxflow.jacobian(result.field, spacing=spacing))


def test_moving_may_have_its_own_grid_on_which_the_inverse_lies():
    moving = texture(points_of((26, 30, 36), 0.8))
    result = voxflow.register(texture(points_of((20, 24, 28)) + 0.7), moving, moving_spacing=0.8, inverse=True)
    assert mean_error(result.field, np.full((3, 20, 24, 28), 0.7)) < 0.1
    assert mean_error(result.inverse, np.full((3, 26, 30, 36), -0.7)) < 0.1
    assert inner(abs(voxflow.warp(moving, result) - texture(points_of((20, 24, 28)) + 0.7)), 3).mean() < 0.01


def test_arrays_in_another_order_of_axes_are_refused():
    result = voxflow.register(FIXED, MOVING)
    for image in (MOVING.T, np.stack([MOVING, MOVING])):
        with pytest.raises(voxflow.DataError, match="that of moving was"):
            voxflow.warp(image, result)
    with pytest.raises(voxflow.DataError, match="init: its shape"):
        voxflow.register(FIXED, MOVING, init=result.field.transpose(0, 3, 2, 1))
    coarser = voxflow.warp(MOVING[::2, ::2, ::2], result, moving_spacing=2)
    assert inner(abs(coarser - FIXED), 3).mean() < 0.05


def unaligned(values):
    return np.frombuffer(b"\0" + values.astype("f4").tobytes(), "f4", offset=1).reshape(values.shape)


@pytest.mark.parametrize(
    "stored",
    [
        np.asfortranarray,
        lambda values: values[::-1].copy()[::-1],
        lambda values: np.repeat(values, 2, axis=-1)[..., ::2],
        unaligned,
        *(lambda values, kind=kind: values.astype(kind) for kind in ["u1", ">i2", "i8", "q", "u8", "f2", ">f8", "g"]),
    ],
)
def test_strides_and_types_make_no_difference(stored):
    fixed, moving = (np.round(200 * image[0].clip(0, 1)) for image in (FIXED, MOVING))
    field = voxflow.register(fixed, moving).field
    assert_array_equal(voxflow.register(stored(fixed), stored(moving)).field, field)
    warped = voxflow.warp(stored(moving), np.asfortranarray(field, ">f8"), interpolation="nearest")
    assert warped.dtype == stored(moving).dtype
    assert_array_equal(warped, voxflow.warp(moving, field, interpolation="nearest"))


def test_masks_masked_arrays_and_nan_agree():
    keep = np.ones(FIXED.shape, bool)
    keep[8:12, 8:14, 8:14] = False
    spoilt = np.where(keep, FIXED, 9)
    field = voxflow.register(spoilt, MOVING, fixed_mask=keep).field
    assert mean_error(field, TRUTH) < 0.15
    assert_array_equal(voxflow.register(np.where(keep, FIXED, np.nan), MOVING).field, field)
    assert_array_equal(voxflow.register(np.ma.array(spoilt, mask=~keep), MOVING).field, field)


def test_a_further_channel_gives_what_the_first_cannot_see():
    points = points_of(FIXED.shape)
    stripes = np.sin(points[0] / 2)
    bent = np.sin((points[0] + TRUTH[0]) / 2)
    result = voxflow.register(bent, stripes, channels=[(FIXED, MOVING, 2)], preset="motion")
    assert mean_error(result.field, TRUTH) < 0.2


def test_stripes_that_fit_in_several_poses_are_not_turned():
    points = points_of(FIXED.shape)
    result = voxflow.register(np.sin((points[0] + TRUTH[0]) / 2), np.sin(points[0] / 2))
    assert inner(abs(result.field[0] - TRUTH[0]), 3).mean() < 0.5


def test_an_earlier_result_is_the_start():
    first = voxflow.register(FIXED, MOVING)
    assert mean_error(voxflow.register(FIXED, MOVING, init=first, warps=0).field, first.field) < 0.01


@pytest.mark.parametrize("shape", [(20, 24, 28), (24, 28)])
def test_a_matrix_as_the_start_follows_the_axes(shape):
    ndim = len(shape)
    spacing = (1.5, 1, 1.2)[:ndim]
    matrix = np.eye(ndim + 1)
    matrix[0, 1], matrix[:ndim, ndim] = 0.05, (1, -2, 0.5)[:ndim]
    points = points_of(shape, spacing)
    moved = np.tensordot(matrix[:ndim], np.concatenate([points, np.ones((1, *shape))]), 1)
    result = voxflow.register(texture(moved), texture(points), spacing=spacing, init=matrix, warps=0)
    assert_allclose(result.field, moved - points, atol=1e-4)


def test_options_are_keywords_and_come_back_in_the_report():
    options = {"warps": np.array([4, 2]), "tau": np.float32(0.5), "allow_folds": True, "axes": "x", "cap": None}
    result = voxflow.register(FIXED, MOVING, preset="classic", lambda_=3, **options)
    expected = {"preset": "classic", "lambda": 3, "warps": [4, 2], "tau": 0.5, "allow_folds": True, "cap": 0}
    assert expected.items() <= result.report["options"].items()
    assert [bool(component.any()) for component in result.field] == [False, False, True]
    assert "lambda_: the weight" in voxflow.register.__doc__
    assert_array_equal(pickle.loads(pickle.dumps(result)).field, result.field)


def test_warp_keeps_types_and_channels():
    field = np.zeros((2, 3, 4))
    field[1] = 1
    colours = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)
    warped = voxflow.warp(colours, field, fill=99)
    assert_array_equal(warped[:, :3], colours[:, 1:])
    assert (warped.dtype, warped[0, 3].tolist()) == (np.uint8, [99] * 3)
    assert_allclose(voxflow.warp(colours, field / 2, as_float=True)[:, :3], colours[:, :3] + 1.5, rtol=1e-6)
    labels = colours[..., 0].astype(np.int64) + 2**40
    assert_array_equal(voxflow.warp(labels, field, interpolation="label")[:, :3], labels[:, 1:])
    mask = voxflow.warp(colours[..., 0] > 4, field, interpolation="nearest")
    assert (mask.dtype, mask[0].tolist()) == (bool, [False, True, True, False])


@pytest.mark.parametrize("shape", [(6, 7), (5, 6, 7)])
def test_jacobian_of_a_linear_map(shape):
    ndim = len(shape)
    gradient = np.array([[0.2, 0.1, 0], [-0.3, 0.1, 0.2], [0.1, 0, -0.4]])[:ndim, :ndim]
    spacing = (2, 1, 0.5)[:ndim]
    determinants = voxflow.jacobian(np.tensordot(gradient, points_of(shape, spacing), 1), spacing=spacing)
    assert_allclose(determinants, np.full(shape, np.linalg.det(np.eye(ndim) + gradient)), rtol=1e-5)


def test_warnings_point_at_the_caller_and_name_keywords():
    with pytest.warns(voxflow.VoxflowWarning) as caught:
        voxflow.register(FIXED, 1 - MOVING, preset="motion")
    assert "preset='auto'" in str(caught[0].message)
    assert caught[0].filename == __file__
    with pytest.warns(voxflow.VoxflowWarning, match="outside"):
        voxflow.warp(MOVING, TRUTH + 1000)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"lamda": 1}, TypeError, "unexpected keyword argument 'lamda'"),
        ({"lambda_": -1}, voxflow.UsageError, "lambda is '-1', but must be"),
        ({"preset": "fast"}, voxflow.UsageError, "one of auto, motion"),
        ({"spacing": (1, 2)}, voxflow.UsageError, "spacing"),
        ({"spacing": 0}, voxflow.UsageError, "spacing"),
        ({"max_memory": "lots"}, voxflow.UsageError, "max_memory"),
        ({"init": TRUTH, "align": "center"}, voxflow.UsageError, "only one"),
        ({"init": TRUTH, "align": "rigid"}, voxflow.DataError, "init: .* only a matrix"),
        ({"channels": [(FIXED, MOVING, 0)]}, voxflow.UsageError, "weight"),
        ({"channels": [(FIXED, MOVING)]}, voxflow.UsageError, r"channels\[0\] has 2 item"),
        ({"channels": (FIXED, MOVING, 1)}, voxflow.UsageError, r"channels\[0\] is a ndarray"),
        ({"channels": [(FIXED, 1, MOVING)]}, voxflow.UsageError, "its weight is a ndarray"),
        ({"channels": FIXED}, voxflow.UsageError, "must be a list of"),
        ({"channels": [(FIXED, MOVING.T, 1)]}, voxflow.DataError, r"moving of channels\[0\]: its shape is \(28, 24"),
        ({"fixed": [[1, 2], [3]]}, voxflow.DataError, "fixed: it is not one array"),
        ({"fixed": FIXED[0, 0]}, voxflow.DataError, "fixed: it has 1 dimensions"),
        ({"fixed": FIXED[:0]}, voxflow.DataError, "fixed: it has no voxels"),
        ({"fixed": FIXED[0]}, voxflow.DataError, "moving: it must be 2D"),
        ({"fixed": "scan.nii"}, TypeError, "moving must be .* or a path"),
        ({"moving": MOVING * 1j}, TypeError, "moving must hold real numbers"),
        ({"moving": MOVING * np.nan}, voxflow.DataError, "moving: no voxel has a finite value"),
        ({"fixed_mask": FIXED[1:]}, voxflow.DataError, "fixed_mask: its shape"),
        ({"init": TRUTH * np.nan}, voxflow.DataError, "init: .* not finite"),
        ({"init": np.moveaxis(TRUTH, 0, -1)}, voxflow.DataError, "init: its shape"),
        ({"init": np.eye(3)}, voxflow.DataError, r"init: its shape is \(3, 3\)"),
        ({"init": np.eye(4) + np.eye(4, k=-3)}, voxflow.DataError, "init: .* transposed"),
        ({"init": np.diag([1, 0, 1, 1])}, voxflow.DataError, "init: it flattens"),
        ({"device": "abacus"}, voxflow.DeviceError, "no OpenCL device matches 'abacus'"),
        ({"max_memory": 1000}, voxflow.DeviceError, " max_memory"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message) as caught:
        voxflow.register(**{"fixed": FIXED, "moving": MOVING} | arguments)
    assert type(pickle.loads(pickle.dumps(caught.value))) is error
