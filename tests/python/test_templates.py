"""Templates, and labels from atlases."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from kinds import assert_like_file, program
from numpy.testing import assert_array_equal
from scenes import inner, mean_error, points_of, texture

import voxflow

pytest_plugins = ["pair_files"]
SPACING = (1.5, 1)


def test_arrays_of_different_shapes_meet_half_way():
    step = np.reshape([1.2, -0.8], (2, 1, 1))
    images = [texture(points_of((28, 32), SPACING)), 50 * texture(points_of((36, 38), SPACING) - step)]
    shares = []
    found = voxflow.template(images, spacing=SPACING, preset="motion", rounds=2, progress=shares.append)
    assert (found.preset, found.outliers, shares[-1]) == ("motion", [], 1)
    assert [(row["name"], row["file"]) for row in found.subjects] == [("0", ""), ("1", "")]
    fields = [found.transform(place).field[:, :26, :30] for place in range(2)]
    assert mean_error(fields[1] - fields[0], step) < 0.1
    for place, image in enumerate(images):
        warped = found.transform(place).warp(image, interpolation="cubic")
        assert np.corrcoef(inner(warped[:26, :30], 2).ravel(), inner(found.image[:26, :30], 2).ravel())[0, 1] > 0.998


def test_a_template_is_the_programs(files):
    program("template", "fixed.nii", "moving.nii", "-o", "whole", "--preset", "motion", "--rounds", "2", "-q")
    found = voxflow.template(["fixed.nii", "moving.nii"], "out", preset="motion", rounds=2)
    assert Path("out/template.nii.gz").read_bytes() == Path("whole/template.nii.gz").read_bytes()
    assert_like_file(found.image, "whole/template.nii.gz")
    assert_like_file(pickle.loads(pickle.dumps(found)).transform("moving").field, "whole/fields/moving.nii")
    in_memory = voxflow.template([sitk.ReadImage("fixed.nii"), "moving.nii"], preset="motion", rounds=2)
    assert isinstance(in_memory.image, sitk.Image)
    assert [row["name"] for row in in_memory.subjects] == ["0", "moving"]
    voxflow.template(["fixed.nii", "moving.nii"], "out", preset="motion", rounds=1)
    with pytest.raises(voxflow.DataError, match="has been replaced"):
        found.transform("fixed")


def test_template_refusals():
    image = texture(points_of((20, 20)))
    with pytest.raises(voxflow.UsageError, match="two or more"):
        voxflow.template([image])
    with pytest.raises(voxflow.UsageError, match="rounds is 0"):
        voxflow.template([image, image], rounds=0)
    with pytest.raises(voxflow.DataError, match=r"images\[1\]: is blank"):
        voxflow.template([image, 0 * image])


def test_fusion_trusts_the_atlas_that_looks_alike():
    target = texture(points_of((24, 28)), 4)
    atlases, labels = [target, -target, -target], [np.full(target.shape, id, np.uint8) for id in (1, 2, 2)]
    assert_array_equal(voxflow.average(labels, vote=True), labels[1])
    assert_array_equal(voxflow.average(labels, fuse=target, atlases=atlases), labels[0])
    with pytest.raises(voxflow.UsageError, match="one atlas for each"):
        voxflow.average(labels, fuse=target, atlases=atlases[:2])


def test_a_batch_warps_labels_for_a_fusion(files):
    pair = {"fixed": "fixed.nii", "moving": "moving.nii", "moving_labels": "moving_labels.nii"}
    pairs = [pair, pair | {"fixed_labels": "fixed_labels.nii"}]
    rows = voxflow.batch(pairs, "out", also=["warped", "warped_labels"], preset="motion")
    assert rows[1]["dice_after"] == pytest.approx((rows[1]["dice_label_1"] + rows[1]["dice_label_2"]) / 2)
    labels, atlases = sorted(Path().glob("out/*/warped_labels.nii.gz")), sorted(Path().glob("out/*/warped.nii"))
    assert_like_file(voxflow.average(labels, fuse="fixed.nii", atlases=atlases), labels[0])
