"""The lists of napari, and those with two coordinates for a single slice."""

import json
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from program import OBLIQUE, affine, attempt, itk_image, refusal, run

IMAGES = "--fixed field.mha --moving field.mha"
FLAT = affine((0.5, 0.25, 1), (0, 0, 7))


def shifting(slices, matrix, voxels):
    vector = matrix[:3, :3] @ voxels
    sitk.WriteImage(itk_image(np.tile(vector, (slices, 60, 60, 1)), matrix, True), "field.mha")


def moved(text, flags, side="fixed"):
    Path("in.csv").write_text(text)
    assert "warning" not in run(f"points field.mha in.csv --from {side} -o out.csv {flags}")
    return [line.split(",") for line in Path("out.csv").read_text().splitlines()]


def numbers(cells):
    return pytest.approx([float(cell) for cell in cells], abs=1e-4)


def refused(text, flags):
    Path("in.csv").write_text(text)
    return refusal(f"points field.mha in.csv --from fixed -o out.csv {flags}")


def test_napari_counts_voxels_with_the_slowest_axis_first():
    shifting(9, OBLIQUE, (1, 2, 3))
    text = "index,axis-0,axis-1,axis-2,kind\r\n0.0,4.0,20.5,30.0,soma\r\n"
    header, row = moved(text, IMAGES)
    assert (header, row[0], row[4]) == (text.split()[0].split(","), "0.0", "soma")
    assert numbers(row[1:4]) == [7, 22.5, 31]
    header, row = moved(text, "--fixed field.mha --output-coordinates lps")
    assert header[1:4] == ["z", "y", "x"]
    assert numbers(row[3:0:-1]) == list((OBLIQUE @ (31, 22.5, 7, 1))[:3])
    assert attempt(f"points field.mha in.csv --from fixed -o out.csv {IMAGES} --coordinates lps").returncode == 2
    assert "z, y and x" in refused("index,axis-0,axis-1,axis-2,axis-3\n0,1,2,3,4\n", IMAGES)


def test_any_list_is_written_for_napari():
    shifting(9, OBLIQUE, (1, 2, 3))
    header, row = moved("name,i,j,k,size\napex,30,20,4,2.5\n", f"{IMAGES} --coordinates voxel --format napari")
    assert (header, row[4:]) == (["index", "axis-0", "axis-1", "axis-2", "name", "size"], ["apex", "2.5"])
    assert numbers(row[:4]) == [0, 7, 22, 31]


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("10 5\n", "--coordinates lps", [11, 6]),
        ("10,5 5,25\n", "--coordinates lps", [11.5, 6.25]),
        ("x;y\n10,5;5\n", "--coordinates lps", [11.5, 6]),
        ("# y x\n5 10\n", "--coordinates lps", [6, 11]),
        ("id,y,x\n3,5,10\n", "--coordinates lps", [3, 6, 11]),
        (",0,1\n0,-10,-5\n", "--coordinates ras", [0, -11, -6]),
        ("i,j\n10,5\n", f"--coordinates voxel1 {IMAGES}", [12, 9]),
        ("index,axis-0,axis-1\n0,5,10\n", IMAGES, [0, 9, 12]),
        ("point\n1\n10 5\n", "", [11, 6]),
    ],
)
def test_a_single_slice_may_have_two_columns(text, flags, expected):
    shifting(1, FLAT, (2, 4, 0))
    rows = moved(text, flags)
    assert numbers(rows[-1]) == expected
    shifting(2, FLAT, (2, 4, 0))
    assert "only a single slice" in refused(text, flags)


def test_two_columns_lie_in_the_plane_of_their_slice():
    shifting(1, FLAT, (2, 4, 3))
    assert numbers(moved("11 6\n", "--coordinates lps", "moving")[0]) == [10, 5]
    run("points field.mha in.csv --from fixed --coordinates lps -o out.mrk.json")
    assert json.loads(Path("out.mrk.json").read_text())["markups"][0]["controlPoints"][0]["position"] == [12, 7, 10]
    Path("partner.csv").write_text("12 8\n")
    run("evaluate field.mha --fixed-points in.csv --moving-points partner.csv --coordinates lps -o out.json")
    assert json.loads(Path("out.json").read_text())["after"]["landmark_error_mm"] == pytest.approx(1)


def test_a_third_column_under_another_name_is_not_dropped_without_a_slice():
    Path("a.csv").write_text("x,y,depth\n1,2,3\n")
    Path("b.csv").write_text("x,y,depth\n1,2,13\n")
    done = attempt("evaluate --fixed-points a.csv --moving-points b.csv --coordinates lps")
    assert (done.returncode != 0, done.stdout, "slice" in done.stderr) == (True, "", True)


def test_a_missing_coordinate_is_not_guessed():
    shifting(1, OBLIQUE, (2, 4, 0))
    assert numbers(moved("10 5\n", f"--coordinates voxel {IMAGES}")[0]) == [12, 9]
    assert "not axial" in refused("10 5\n", "--coordinates lps")
    assert "need three" in refused("10 5\n12 9\n", "--coordinates voxel --fixed field.mha --output-coordinates lps")
    assert "line 1" in refused("10 5\n10 5 3\n", "--coordinates lps")
    assert "pandas" in refused("0,1\n10,5\n", "--coordinates lps")


def test_a_comment_takes_no_coordinate_from_a_volume():
    shifting(9, affine(), (1, 2, 3))
    assert numbers(moved("# x y slice\n10 5 4\n", "--coordinates lps")[0]) == [11, 7, 7]


def test_markups_with_endless_keys_are_refused():
    shifting(2, FLAT, (0, 0, 0))
    assert "1000 keys" in refused(json.dumps({"markups": [dict.fromkeys(range(1001))]}), "")
