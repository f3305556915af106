import logging

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import mean_error, pair

import voxflow

SHAPE = (6, 8, 10)


def shift(voxels, shape=SHAPE):
    """Along the last axis."""
    field = np.zeros((len(shape), *shape))
    field[-1] = voxels
    return field


def test_warp_takes_padding_for_missing_and_says_so(caplog):
    ct = np.broadcast_to(np.int16([-3024, -3024, 40, 40, 40, 40, -1000, -1000, -1000, -1000]), SHAPE)
    with caplog.at_level(logging.INFO, "voxflow"):
        warped = voxflow.warp(ct, shift(-0.25), interpolation="linear")
    assert warped[3, 3].tolist() == [-1000, -1000, 40, 40, 40, 40, -740, -1000, -1000, -1000]
    assert caplog.messages == ["96 voxels are CT padding (-3024) and count as missing"]


def test_a_signed_map_keeps_its_low_plateau_and_is_filled_with_zero():
    values = np.random.default_rng(0).normal(0, 300, SHAPE)
    values[2:4, 2:5, 3:6] = -5000
    warped = voxflow.warp(values, shift(1))
    assert_allclose(warped[..., :-1], values[..., 1:], atol=1e-3)
    assert not warped[..., -1].any()


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_doubles_beyond_floats_are_warped_and_not_registered(scale):
    values = scale * (1 + np.random.default_rng(0).random(SHAPE))
    assert_allclose(voxflow.warp(values, shift(0.25))[..., :-1], 0.75 * values[..., :-1] + 0.25 * values[..., 1:])
    with pytest.raises(voxflow.DataError, match="fixed: its values run from"):
        voxflow.register(values, values)


@pytest.mark.parametrize(("dtype", "fill"), [(bool, 2), (np.float16, 1e6), (np.float32, 1e-60), (np.int64, 2**53 + 1)])
def test_a_fill_that_the_type_cannot_hold_is_refused(dtype, fill):
    with pytest.raises(voxflow.UsageError, match="the fill value"):
        voxflow.warp(np.ones(SHAPE, dtype), shift(1), fill=fill)


def test_masked_ids_are_not_rounded():
    ids = np.ma.masked_equal(np.arange(480).reshape(SHAPE) + 2**60, 2**60)
    with pytest.raises(voxflow.DataError, match="would round"):
        voxflow.warp(ids, shift(1), interpolation="label")


@pytest.mark.parametrize("shape", [SHAPE, (8, 10)])
def test_channels_come_last_or_are_named(shape):
    stack = np.random.default_rng(0).random((3, *shape), np.float32)
    field = shift(0.25, shape)
    for arguments in ({}, {"moving_spacing": 1}):
        for image in (stack, stack[..., :-1], stack[:1]):
            with pytest.raises(voxflow.DataError, match="channel_axis"):
                voxflow.warp(image, field, **arguments)
    assert_array_equal(voxflow.warp(stack, field, channel_axis=0), [voxflow.warp(one, field) for one in stack])


def test_a_plain_field_takes_another_size_but_not_another_order():
    image = np.random.default_rng(0).random((7, 9, 12, 3), np.float32)
    assert_array_equal(voxflow.warp(image, shift(1)), image[:6, :8, 1:11])
    with pytest.raises(voxflow.DataError, match="same order"):
        voxflow.warp(np.ones(SHAPE).T, shift(1))
    with pytest.raises(voxflow.DataError, match="same order"):
        voxflow.warp(np.ones((3, 8, 10)), np.moveaxis(shift(1, (3, 8, 10)), 0, -1))


def test_the_verdict_tells_good_from_failed():
    fixed, moving, _ = pair((20, 24, 28))
    assert voxflow.register(fixed, moving).verdict["grade"] == "good"
    with pytest.warns(voxflow.VoxflowWarning):
        result = voxflow.register(fixed, np.random.default_rng(0).random(fixed.shape), preset="motion")
    assert result.verdict["grade"] == "failed"
    assert "differ" in " ".join(result.verdict["reasons"])


@pytest.mark.parametrize(("gain", "offset"), [(1, 10), (1, 0.6), (255, 0)])
def test_optical_flow_scales_ranges_that_differ_and_says_so(gain, offset):
    fixed, moving, truth = pair((48, 64))
    with pytest.warns(voxflow.VoxflowWarning, match="value ranges differ"):
        flow = voxflow.optical_flow_tvl1(fixed, gain * moving + offset)
    assert mean_error(flow, truth) < 0.2


@pytest.mark.parametrize("gain", [2, 255])
def test_optical_flow_scales_a_small_object_on_an_even_background(gain):
    rows, columns = np.indices((64, 64))
    fixed, moving = (np.maximum(1 - np.hypot(rows - row, columns - 30) ** 2 / 64, 0) ** 2 for row in (30, 31))
    with pytest.warns(voxflow.VoxflowWarning, match="value ranges differ"):
        flow = voxflow.optical_flow_tvl1(fixed, gain * moving)
    assert flow[0][fixed > 0.1].mean() == pytest.approx(1, abs=0.1)


def test_optical_flow_passes_on_its_doubts():
    fixed, moving, _ = pair((48, 64))
    with pytest.warns(voxflow.VoxflowWarning, match="still look different"):
        voxflow.optical_flow_tvl1(fixed, 1 - moving)
    with pytest.warns(voxflow.VoxflowWarning, match="hardly follows"):
        voxflow.optical_flow_tvl1((255 * fixed).astype(np.int32), (255 * moving).astype(np.int32))
