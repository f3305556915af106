from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile

from program import load, read, refusal, run, texture

SPACING = "--spacing 1,1,1"
MIDDLE = np.s_[..., 8:-8, 8:-8, :]


def scene(*shifts):
    """A channel for each shift in rows; None gives a blank one."""
    channels = [
        np.zeros((40, 40)) if shift is None else texture((50, 40), seed)[5 - shift : 45 - shift]
        for seed, shift in enumerate(shifts)
    ]
    return np.stack(channels, axis=-1).astype("u1")


def save(name, values, axes="CYX"):
    tifffile.imwrite(name, np.moveaxis(values, -1, -3), photometric="minisblack", metadata={"axes": axes})


def shift_in(field):
    return np.median(load(field).values[MIDDLE][..., 1])


def difference(a, b):
    return np.abs(a[MIDDLE].astype(float) - b[MIDDLE]).mean()


@pytest.mark.parametrize(("channel", "shift"), [(0, 2), (1, -1)])
def test_the_chosen_channel_leads_and_all_are_warped(channel, shift):
    save("fixed.tif", scene(0, 0))
    save("moving.tif", scene(2, -1))
    run(f"register fixed.tif moving.tif --channel {channel} -o field.nrrd --warped warped.tif {SPACING}")
    assert shift_in("field.nrrd") == pytest.approx(shift, abs=0.1)
    assert difference(read("warped.tif").values, scene(2 - shift, -1 - shift)) < 1


def test_all_channels_count_by_default():
    save("fixed.tif", scene(None, 0))
    save("moving.tif", scene(None, 2))
    run(f"register fixed.tif moving.tif -o field.nrrd {SPACING}")
    assert shift_in("field.nrrd") == pytest.approx(2, abs=0.1)


def test_colours_count_by_their_brightness():
    for name, shift in ("fixed", 0), ("moving", 2):
        sitk.WriteImage(sitk.GetImageFromArray(scene(shift, shift, shift), isVector=True), f"{name}.png")
    run(f"register fixed.png moving.png -o field.nrrd --warped warped.tif {SPACING}")
    assert difference(tifffile.imread("warped.tif"), scene(0, 0, 0)) < 1
    for name in "fixed", "moving":
        run(f"convert {name}.png --channel brightness -o {name}.nrrd")
    np.testing.assert_allclose(load("fixed.nrrd").values.squeeze(), scene(0, 0, 0) @ [0.299, 0.587, 0.114], rtol=1e-5)
    run("register fixed.nrrd moving.nrrd -o grey.nrrd")
    np.testing.assert_array_equal(load("grey.nrrd").values, load("field.nrrd").values)


@pytest.mark.parametrize("dry", ["", "--dry-run"])
def test_a_choice_that_cannot_be_met_is_refused(dry):
    save("two.tif", scene(0, 0))
    tifffile.imwrite("one.tif", scene(0)[..., 0])
    assert "--channel" in refusal(f"register two.tif one.tif -o field.nii {dry}")
    assert "two.tif: has no channel 2" in refusal(f"register two.tif one.tif --channel 2 -o field.nii {dry}")
    assert "red, green and blue" in refusal(f"series two.tif two.tif --channel brightness -o out {dry}")
    run(f"register two.tif one.tif --channel 0 -o field.nii {dry}")


@pytest.mark.parametrize(
    ("source", "ending", "options"),
    [("in.tif", "tif", "--channel 1"), ("in.nii.gz", "nii.gz", "--frame-to-frame"), ("0.tif 1.tif 2.tif", "nrrd", "")],
)
def test_a_series_is_corrected_in_every_channel(source, ending, options):
    frames = np.stack([scene(None, shift) for shift in range(3)])
    frames[..., 0] = 7
    save("in.tif", frames, "TCYX")
    run("convert in.tif -o in.nii.gz")
    for number, frame in enumerate(frames):
        save(f"{number}.tif", frame)
    run(f"series {source} -o out --format {ending} {options} {SPACING}")
    corrected = read(f"out/corrected.{ending}").values
    assert corrected.shape == (3, 1, 40, 40, 2)
    assert difference(corrected, frames[0]) < 0.5
    field = sitk.ReadImage(f"out/field_0002.{ending.replace('tif', 'nii')}")
    assert np.median(sitk.GetArrayFromImage(field)[MIDDLE][..., 1]) == pytest.approx(2, abs=0.1)


def test_a_batch_compares_the_chosen_channel_and_runs_again_for_another():
    save("fixed.tif", scene(0, 0))
    save("moving.tif", scene(2, -1))
    Path("pairs.csv").write_text("name,fixed,moving\np,fixed.tif,moving.tif\n")
    for channel, shift in ((0, 2), (1, -1)):
        run(f"batch pairs.csv -o out --channel {channel} --preset motion {SPACING}")
        run("convert out/p/field.nii -o field.nrrd")
        assert shift_in("field.nrrd") == pytest.approx(shift, abs=0.1)
