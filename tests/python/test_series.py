"""Rigid correction, the mean as the reference, and the report of a series."""

from pathlib import Path

import numpy as np
import pandas
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from scenes import inner, mean_error, points_of, texture

import voxflow

SHAPE, SPACING = (36, 40), (1.5, 1)
STEP = np.reshape([0.6, -0.4], (2, 1, 1))
FRAMES = np.stack([texture(points_of(SHAPE, SPACING) - time * STEP) for time in range(3)]).astype(np.float32)


def test_rigid_correction_gives_matrices_parameters_and_a_page(tmp_path):
    found = voxflow.series(FRAMES, affine_only=True, spacing=SPACING, points=[[20, 15]], report=tmp_path / "page.html")
    table = pandas.DataFrame(found)
    assert_allclose(table[["trans_y", "trans_x"]], np.outer(range(3), STEP), atol=0.02)
    assert_allclose(table["framewise_displacement"][1:], 1, atol=0.1)
    assert found.transforms == []
    assert_allclose(found.points[2][0], [20, 15] + 2 * STEP.ravel(), atol=0.05)
    warped = voxflow.warp(FRAMES[2], found.matrices[2], reference=FRAMES[0], spacing=SPACING)
    assert_allclose(inner(warped, 2), inner(found.corrected[2], 2), atol=1e-4)
    assert_allclose(inner(found.mean, 2), inner(found.corrected.mean(axis=0), 2), atol=1e-5)
    assert_allclose(found.mean, FRAMES[0], atol=0.05)  # Also where later frames have left the view.
    assert "All 3 frames look good" in (tmp_path / "page.html").read_text()


def test_the_mean_lies_at_the_mid_position():
    options = {"reference": "mean", "drawn_on": 2, "smooth_time": 1, "spacing": SPACING, "preset": "motion"}
    labels = np.zeros(SHAPE, np.uint8)
    labels[8:18, 10:20] = 3
    shares = []
    found = voxflow.series(list(FRAMES), points=[[20, 15]], labels=labels, progress=shares.append, **options)
    for time, way in enumerate(found.transforms):
        assert mean_error(way.field, (time - 1) * STEP) < 0.1
        assert_allclose(found.points[time][0], [20, 15] + (time - 2) * STEP.ravel(), atol=0.15)
    assert inner(abs(found.mean - FRAMES[1]), 2).mean() < 0.01
    assert_array_equal(found.labels[2], labels)
    assert shares[-1] == 1


def test_points_in_a_file_start_from_their_own_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for time, frame in enumerate(FRAMES):
        sitk.WriteImage(sitk.GetImageFromArray(frame[np.newaxis]), f"{time}.nii")
    Path("tip.csv").write_text("x,y,z\n15,20,0\n")
    found = voxflow.series(
        ["0.nii", "1.nii", "2.nii"], affine_only=True, points="tip.csv", coordinates="voxel", drawn_on=2
    )
    assert_allclose(np.concatenate(found.points), [[15.8, 19.2, 0], [15.4, 19.6, 0], [15, 20, 0]], atol=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "median"}, "reference is 'median'"),
        ({"smooth_time": -1}, "smooth_time is '-1'"),
        ({"reference": "mean", "points": [[1, 1]]}, "add drawn_on"),
        ({"report": "page.txt"}, "must end in .html"),
    ],
)
def test_settings_that_cannot_work_are_named(options, message):
    with pytest.raises(voxflow.UsageError, match=message):
        voxflow.series(FRAMES, **options)
