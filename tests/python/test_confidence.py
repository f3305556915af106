import numpy as np
import pytest
from scipy import ndimage

import voxflow

SHAPE = (96, 96)
PLAIN, ODD = np.s_[20:76, 8:20], np.s_[36:60, 64:84]


def texture(seed, shape=SHAPE):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.5)
    return smooth / smooth.std()


def noisy(image, deviation, seed):
    return image + np.random.default_rng(seed).normal(0, deviation, image.shape)


def register(fixed, moving, deviation=0.02, **options):
    pair = noisy(fixed, deviation, 1), noisy(moving, deviation, 2)
    return voxflow.register(*pair, **{"preset": "motion", "confidence": True} | options)


def with_right_half(image, other):
    return np.where(np.arange(SHAPE[1]) < 48, image, other)


@pytest.mark.parametrize("kind", ["even", "stripes", "one-sided", "masked"])
def test_it_is_high_where_the_images_show_no_motion(kind):
    stripes = np.sin(np.add.outer(0.3 * np.arange(96), 0.5 * np.arange(96)))
    fixed = with_right_half(texture(0), {"even": 0, "stripes": stripes}.get(kind, texture(0)))
    moving = with_right_half(fixed, 0) if kind == "one-sided" else fixed
    mask = with_right_half(np.ones(SHAPE), 0) if kind == "masked" else None
    errors = register(fixed, np.roll(moving, 1, 0), moving_mask=mask).confidence
    assert np.median(errors[PLAIN]) < 0.05
    assert np.median(errors[ODD]) > 0.5


def test_it_is_high_in_a_crack():
    fixed = texture(0)
    moving = np.hstack([fixed[:, 1:48], np.full((96, 2), -3), fixed[:, 48:-1]])
    errors = register(fixed, moving).confidence
    assert errors[:, 47:49].mean() > 5 * errors[PLAIN].mean()


@pytest.mark.parametrize("preset", ["auto", "material"])
def test_it_follows_the_noise_in_the_unit_of_the_field(preset):
    inner, expected = np.s_[10:-10, 10:-10], []
    for deviation in 0.05, 0.3:
        result = register(texture(0), np.roll(texture(0), 1, 0), deviation, preset=preset, spacing=(10, 10))
        expected.append(result.confidence[inner].mean())
        assert 1 / 3 < np.hypot(result.field[0] - 10, result.field[1])[inner].mean() / expected[-1] < 3
    assert expected[1] > 3 * expected[0]


def test_blocks_give_the_same_and_the_page_shows_it(tmp_path):
    fixed = texture(0, (20, 24, 200))
    whole, parts = (register(fixed, np.roll(fixed, 1, 0), max_memory=most) for most in (None, "12M"))
    assert np.abs(whole.confidence - parts.confidence).mean() < 0.002
    whole.save_report(tmp_path / "page.html")
    assert '"confidence":' in (tmp_path / "page.html").read_text()


def test_guidance_counts_in_both_directions():
    guides = {"fixed_points": [[48.0, 48.0]], "moving_points": [[51.0, 48.0]], "rigid_mask": np.ones(SHAPE)}
    assert np.median(register(texture(0), np.roll(texture(0), 3, 0), **guides).confidence) < 0.1


def test_an_alignment_alone_has_none():
    with pytest.raises(voxflow.UsageError, match="confidence.* needs a run that deforms"):
        register(texture(0), texture(0), align="affine", affine_only=True)
