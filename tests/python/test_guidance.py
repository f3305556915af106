import numpy as np
import pytest
import scenes

import voxflow

SHAPE, SPACING = (40, 48), (1.5, 1.0)
POINTS = np.array([[15.0, 12.0], [42.0, 30.0], [24.0, 36.0]])


def disc(middle, radius):
    return np.linalg.norm(scenes.points_of(SHAPE, SPACING) - np.reshape(middle, (2, 1, 1)), axis=0) < radius


def register(**guidance):
    fixed, moving, _ = scenes.pair(SHAPE, SPACING)
    return voxflow.register(fixed, moving, preset="motion", spacing=SPACING, **guidance)


def test_landmarks_count_along_the_axes_of_arrays():
    partners = POINTS + [[2.5, -1], [1, 0.5], [0.5, -2]]
    result = register(fixed_points=POINTS, moving_points=partners)
    assert voxflow.warp_points(POINTS, result, from_="fixed") == pytest.approx(partners, abs=0.05)


def test_outlines_are_matched_against_the_images():
    fixed, moving = disc((30, 24), 9), disc((28, 27), 9)

    def dice(result):
        warped = result.warp(moving.astype(float), interpolation="linear") > 0.5
        return 2 * np.sum(warped & fixed) / (warped.sum() + fixed.sum())

    assert dice(register()) < 0.7
    assert dice(register(fixed_labels=7 * fixed, moving_labels=7 * moving)) > 0.9


@pytest.mark.parametrize("kind", ["rigid_mask", "incompressible_mask"])
def test_a_mask_keeps_the_area(kind):
    mask = disc((30, 24), 9)
    moving = scenes.texture(scenes.points_of(SHAPE, SPACING) / 1.06)
    fixed = scenes.texture(scenes.points_of(SHAPE, SPACING))
    plain, held = (
        voxflow.register(fixed, moving, preset="motion", spacing=SPACING, **more) for more in ({}, {kind: mask})
    )
    assert voxflow.jacobian(plain)[mask].mean() > 1.1
    assert voxflow.jacobian(held)[mask] == pytest.approx(1, abs=0.02)


def test_faults_name_their_keyword():
    with pytest.raises(voxflow.UsageError, match="fixed_points and moving_points go together"):
        register(fixed_points=POINTS)
    with pytest.raises(voxflow.DataError, match="rigid_mask: marks no voxel"):
        register(rigid_mask=np.zeros(SHAPE))
    with pytest.raises(voxflow.DataError, match="moving_labels: is not a label map"):
        register(fixed_labels=np.ones(SHAPE), moving_labels=np.full(SHAPE, 0.5))


def test_a_batch_takes_guidance_from_memory():
    fixed, moving, _ = scenes.pair(SHAPE, SPACING)
    guidance = {"fixed_points": POINTS, "moving_points": POINTS + 2}
    row = {"fixed": fixed, "moving": moving, **guidance, **{f"guide_{key}": value for key, value in guidance.items()}}
    (result,) = voxflow.batch([row], preset="motion", spacing=SPACING)
    assert result["landmark_error_mm_after"] < 0.05
