import inspect

import numpy as np
import pytest
from scenes import mean_error, pair, points_of, texture
from scipy import ndimage
from skimage.registration import optical_flow_tvl1
from skimage.util import img_as_ubyte

import voxflow


def test_the_arguments_are_the_same():
    def arguments(function):
        return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]

    assert arguments(voxflow.optical_flow_tvl1) == arguments(optical_flow_tvl1)


@pytest.mark.parametrize(
    ("shape", "amplitude", "arguments"),
    [
        ((96, 128), 1.5, {}),
        ((96, 128), 4, {}),
        ((96, 128), 1.5, {"attachment": 5}),
        ((96, 128), 1.5, {"prefilter": True}),
        ((96, 128), 1.5, {"tightness": 0.1, "num_warp": 8, "num_iter": 20, "dtype": np.float64}),
        ((36, 40, 44), 1.5, {}),
    ],
)
def test_known_motion_is_found_about_as_well(shape, amplitude, arguments):
    fixed, moving, truth = pair(shape, amplitude=amplitude, wavelength=80)
    ours, theirs = (solve(fixed, moving, **arguments) for solve in (voxflow.optical_flow_tvl1, optical_flow_tvl1))
    errors = mean_error(ours, truth), mean_error(theirs, truth), mean_error(ours, theirs)
    print(shape, amplitude, arguments, "voxflow {:.3f}, scikit-image {:.3f}, apart {:.3f}".format(*errors))
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert errors[0] < 1.25 * errors[1]


def noise_under_a_wave(shape, dtype=np.float64):
    """scikit-image's own case: white noise, moved along the first axis by whole pixels of up to 4."""
    still = np.random.default_rng(0).normal(size=shape).astype(dtype)
    points, truth = np.indices(shape), np.zeros((len(shape), *shape))
    truth[0] = np.trunc(4.5 * np.sin(5 * np.pi * points[0] / (shape[0] - 1)))
    moved = ndimage.map_coordinates(still.astype(float), points - truth, order=0, mode="nearest")
    return still, moved.astype(dtype), truth


@pytest.mark.parametrize(
    ("shape", "dtype", "attachment"),
    [*(((256, 256), dtype, 5) for dtype in (np.float16, np.float32, np.float64)), ((100, 100, 100), np.float64, 10)],
)
def test_moved_noise_is_followed_within_half_a_pixel(shape, dtype, attachment):
    still, moved, truth = noise_under_a_wave(shape, dtype)
    wanted = np.promote_types(dtype, np.float32)
    flow = voxflow.optical_flow_tvl1(still, moved, attachment=attachment, dtype=wanted)
    print(shape, f"{abs(flow - truth).mean():.3f}")
    assert flow.dtype == wanted
    assert abs(flow - truth).mean() < 0.5


@pytest.mark.parametrize("shape", [(256, 256), (64, 64, 64)])
def test_an_image_against_itself_has_no_flow_at_all(shape):
    still = np.random.default_rng(0).normal(size=shape)
    assert not voxflow.optical_flow_tvl1(still, still).any()


def test_the_result_s_type_does_not_change_the_flow():
    still, moved, _ = noise_under_a_wave((256, 256))
    single, double = (voxflow.optical_flow_tvl1(still, moved, attachment=5, dtype=kind) for kind in ("f4", "f8"))
    assert (single.dtype, double.dtype) == (np.float32, np.float64)
    assert abs(single - double).mean() < 1e-3


def test_an_edge_in_the_motion_is_kept_about_as_well():
    points = points_of((96, 128))
    truth = np.stack([np.where(points[1] < 64, 1.5, -1.5), 0 * points[1]])
    fixed, moving = texture(points + truth), texture(points)
    ours, theirs = (mean_error(solve(fixed, moving), truth) for solve in (voxflow.optical_flow_tvl1, optical_flow_tvl1))
    print(f"edge: voxflow {ours:.3f}, scikit-image {theirs:.3f}")
    assert ours < 1.25 * theirs


def test_attachment_is_on_the_scale_of_the_intensities():
    fixed, moving, _ = pair((48, 64))
    fixed, moving = img_as_ubyte(fixed.clip(0, 1)), img_as_ubyte(moving.clip(0, 1))
    flow = voxflow.optical_flow_tvl1(fixed, moving)
    assert mean_error(voxflow.optical_flow_tvl1(fixed / 255, moving / 255), flow) < 1e-3
    assert mean_error(voxflow.optical_flow_tvl1(fixed / 25.5, moving / 25.5, attachment=1.5), flow) < 1e-3
    assert mean_error(voxflow.optical_flow_tvl1(fixed, moving, attachment=1.5), flow) > 0.05


def test_floats_up_to_255_do_not_chase_the_noise():
    fixed, moving, truth = pair((48, 64))
    fixed, moving = 255 * fixed + np.random.default_rng(0).normal(0, 3, fixed.shape), 255 * moving
    ours, theirs = (mean_error(solve(fixed, moving), truth) for solve in (voxflow.optical_flow_tvl1, optical_flow_tvl1))
    assert ours < theirs


def test_a_bright_spot_in_one_image_does_not_rescale_it():
    fixed, moving, _ = pair((48, 64))
    flow = voxflow.optical_flow_tvl1(fixed, moving)
    moving[0, 0] = 50
    assert mean_error(voxflow.optical_flow_tvl1(fixed, moving), flow) < 0.02


def test_blank_images_do_not_move():
    assert not voxflow.optical_flow_tvl1(np.zeros((20, 30)), np.ones((20, 30))).any()


def test_the_same_calls_are_refused():
    for solve in (voxflow.optical_flow_tvl1, optical_flow_tvl1):
        with pytest.raises(ValueError, match="same shape"):
            solve(np.eye(8), np.eye(9))
        with pytest.raises(ValueError, match="float"):
            solve(np.eye(8), np.eye(8), dtype=int)
