import inspect

import numpy as np
import pytest
from scenes import mean_error, pair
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
