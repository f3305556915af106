import numpy as np
import pytest
from numpy.testing import assert_allclose

import voxflow


def test_a_heart_in_arrays_has_its_axis_along_their_own(tmp_path):
    spacing = (1.0, 4.0, 1.0)
    points = np.indices((24, 5, 24)) * np.reshape(spacing, (3, 1, 1, 1)) - np.reshape((11.5, 8, 10.5), (3, 1, 1, 1))
    wall = abs(np.hypot(points[0], points[2]) - 8) < 1.5
    field = points * np.reshape((0.1, -0.2, 0.1), (3, 1, 1, 1))
    strain = voxflow.strain(
        field, labels=wall, myocardium=1, tensor="small", gauge=3, spacing=spacing, output=tmp_path / "heart.vti"
    )
    assert_allclose(strain.axis, [(11.5, 8, 10.5), (0, 1, 0)], atol=0.05)
    assert_allclose(strain.circumferential[wall], 0.1, atol=1e-4)
    assert_allclose(strain.longitudinal, -0.2, atol=1e-4)
    assert strain.by_label[0]["radial_mean"] == pytest.approx(0.1, abs=1e-4)
    assert b'Name="circumferential"' in (tmp_path / "heart.vti").read_bytes()
    with pytest.raises(voxflow.UsageError, match="must end in .vti"):
        voxflow.strain(field, output=tmp_path / "heart.nii")


def test_stats_agree_with_numpy():
    random = np.random.default_rng(0)
    dose, labels = random.random((5, 6, 7)) + 1e9, random.integers(0, 3, (5, 6, 7))
    row = voxflow.stats(dose, labels=labels, percentiles=[2], spacing=(2, 1, 1))[1]
    inside = dose[labels == 2]
    assert (row["label"], row["volume_mm3"]) == (2, 2 * inside.size)
    expected = [inside.mean(), inside.std(), np.percentile(inside, 2)]
    assert_allclose([row["mean"], row["sd"], row["p2"]], expected, rtol=0, atol=1e-5)
    assert list(voxflow.stats(labels=labels)[0]) == ["label", "voxels", "volume_mm3"]
    with pytest.raises(voxflow.DataError, match="image: its shape"):
        voxflow.stats(dose[1:], labels=labels)


def test_warp_preserves_the_mass_of_integers_as_floats():
    counts = np.zeros((20, 24), np.uint8)
    counts[6:14, 8:16] = 200
    halving = np.indices(counts.shape) - np.reshape((9.5, 11.5), (2, 1, 1))
    warped = voxflow.warp(counts, halving, preserve_mass=True)
    assert (warped.sum(), warped.max()) == pytest.approx((counts.sum(), 800))
