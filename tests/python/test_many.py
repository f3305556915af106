"""Series and batches."""

import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
import SimpleITK as sitk
from kinds import assert_like_file, program
from numpy.testing import assert_allclose, assert_array_equal
from scenes import inner, mean_error, pair, points_of, texture

import voxflow

pytest_plugins = ["pair_files"]
SHAPE, SPACING = (28, 32), (1.5, 1)
STEP = np.reshape([0.6, -0.4], (2, 1, 1))
FRAMES = [(1000 * texture(points_of(SHAPE, SPACING) - time * STEP)).astype(np.int16) for time in range(3)]


def test_a_series_carries_labels_and_points():
    labels = np.zeros(SHAPE, np.uint8)
    labels[8:18, 10:20] = 3
    shares = []
    options = {"reference": 1, "spacing": SPACING, "preset": "motion", "time_step": 2}
    found = voxflow.series(FRAMES, labels=labels, points=[[20, 15]], inverse=True, progress=shares.append, **options)
    table = pandas.DataFrame(found)
    assert (table["time_s"].tolist(), set(table["verdict"]), shares[-1]) == ([0, 2, 4], {"good"}, 1)
    assert_allclose(table["label_3_ml"], 0.15, rtol=0.1)
    for time, (way, back) in enumerate(zip(found.transforms, found.inverses, strict=True)):
        assert mean_error(way.field, (time - 1) * STEP) < 0.1
        assert mean_error(back.field, (1 - time) * STEP) < 0.1
        assert_allclose(found.points[time][0], [20, 15] + (time - 1) * STEP.ravel(), atol=0.15)
        assert found.corrected[time].dtype == np.int16
        assert inner(abs(found.corrected[time] - FRAMES[1]), 2).mean() < 10
    assert_array_equal(found.labels[1], labels)
    stacked = voxflow.series(np.stack(FRAMES), fields=False, **options)
    assert (type(stacked.corrected), stacked.transforms, stacked.labels) == (np.ndarray, [], None)
    assert_array_equal(stacked.corrected, found.corrected)


def test_a_series_of_files_has_the_program_s_table(files):
    program(
        "series", "fixed.nii", "moving.nii", "-o", "out", "--labels", "fixed_labels.nii", "--preset", "motion", "-q"
    )
    found = voxflow.series(
        pandas.Series([Path("fixed.nii"), "moving.nii"], [7, 3]), labels="fixed_labels.nii", preset="motion"
    )
    ours, theirs = (
        table.drop(columns="message") for table in (pandas.DataFrame(found), pandas.read_csv("out/frames.csv"))
    )
    pandas.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=1e-4)
    assert_like_file(found.labels[1], "out/labels_0001.nii")


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        (FRAMES[:1], {}, "two or more"),
        (FRAMES[0], {}, r"frames: its shape is \(28, 32\)"),
        ([FRAMES[0], FRAMES[1].T], {}, r"frames\[1\]: its shape is \(32, 28\)"),
        (FRAMES, {"reference": -1}, "the frames are 0 to 2"),
        (FRAMES, {"labels": FRAMES[0] / 7}, "labels: "),
    ],
)
def test_a_series_names_what_does_not_fit(frames, options, message):
    with pytest.raises(ValueError, match=message):
        voxflow.series(frames, **options)


def test_a_batch_of_arrays_goes_on_after_a_bad_pair():
    fixed, moving, truth = pair(SHAPE, SPACING)
    points = np.array([[15.0, 12], [21, 20]])
    marks = {"fixed_points": points, "moving_points": points + truth[:, [10, 14], [12, 20]].T}
    pairs = [
        {"name": '-a, "b"', "fixed": fixed, "moving": moving, "age": 54, "lambda_": 4, **marks},
        (fixed, np.nan * moving),
        {"fixed": fixed, "moving": moving, "warps": 0, "init": [[1, 0, 2], [0, 1, -1], [0, 0, 1]]},
        {"fixed": fixed, "moving": moving, "tau": -1},
    ]
    with pytest.warns(voxflow.VoxflowWarning) as caught:
        found = voxflow.batch(pairs, spacing=SPACING, preset="motion", jobs=1)
    assert "2 of 4 pairs have an error; 1: moving of pairs[1]: " in str(caught[-1].message)
    table = pandas.DataFrame(found)
    assert table["status"].tolist() == ["done", "error", "done", "error"]
    assert (found[0]["age"], found[3]["message"][:13]) == (54, "pairs[3]: tau")
    assert table["landmark_error_mm_after"][0] < 0.2 < table["landmark_error_mm_before"][0]
    alone = voxflow.register(fixed, moving, spacing=SPACING, preset="motion", lambda_=4)
    assert_allclose(found.transform('-a, "b"').field, alone.field, atol=1e-4)
    assert_allclose(found.transform(2).field[:, 5, 5], [2, -1], atol=1e-4)
    with pytest.raises(voxflow.DataError, match="no result"):
        found.transform(1)


def test_a_batch_of_files_is_the_program_s_and_resumes(files):
    pairs = pandas.DataFrame({"name": ["a", "b"], "fixed": "fixed.nii", "moving": "moving.nii", "guards": [1, None]})
    pairs = pairs.assign(fixed_labels="fixed_labels.nii", moving_labels="moving_labels.nii")
    shares = []
    found = voxflow.batch(pairs, "out", also=["warped"], preset="motion", progress=shares.append)
    assert shares == [0.5, 1] and Path("out/b/warped.nii").exists()
    assert_allclose(pandas.DataFrame(found)["dice_after"], pandas.read_csv("out/results.csv")["dice_after"], atol=1e-6)
    assert_like_file(pickle.loads(pickle.dumps(found)).transform("b").field, "field.nii")
    pairs.astype({"guards": "Int64"}).to_csv("pairs.csv", index=False)
    for again in (pairs, "pairs.csv"):
        assert len(voxflow.batch(again, "out", also=["warped"], preset="motion", progress=shares.append)) == 2
    assert shares == [0.5, 1]
    images = voxflow.batch([(sitk.ReadImage("fixed.nii"), "moving.nii")], preset="motion")
    assert type(images.transform(0).field) is sitk.Image
    assert_like_file(images.transform(0).field, "field.nii")


def test_an_error_in_the_caller_s_progress_ends_a_batch(files):
    with pytest.raises(ZeroDivisionError):
        voxflow.batch([("fixed.nii", "moving.nii")] * 3, "out", preset="motion", jobs=1, progress=lambda share: 1 / 0)
    assert [path.parent.name for path in Path("out").glob("*/field.nii")] == ["0"]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "empty"),
        ({"fixed": "a", "moving": "b"}, "pairs is of type dict"),
        (FRAMES[:2], r"pairs\[0\] is a ndarray"),
        ([FRAMES], "has 3 items"),
        ([{"fixed": "a"}], "no moving"),
    ],
)
def test_a_batch_names_what_does_not_fit(pairs, message):
    with pytest.raises(voxflow.UsageError, match=message):
        voxflow.batch(pairs)
