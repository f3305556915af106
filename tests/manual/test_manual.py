import os
import re
import subprocess
import sys
from pathlib import Path

import option_tables
import pytest
import SimpleITK as sitk

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ["VOXFLOW_PROGRAM"]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
TROUBLESHOOTING = (ROOT / "docs/troubleshooting.md").read_text()
GUIDED = (ROOT / "docs/guided.md").read_text()
SPECIMEN = (ROOT / "docs/specimen.md").read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def run_commands(pages, folder):
    """Runs them in one shell, and gives all that they printed."""
    for name in "data", "examples":
        (folder / name).symlink_to(ROOT / name)
    path = os.pathsep.join([str(Path(PROGRAM).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "".join(blocks(pages, "sh"))
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    return folder / "scans", run_commands(TUTORIAL + TROUBLESHOOTING + GUIDED, folder)


def test_the_tutorial_prints_what_it_shows(tutorial):
    _, printed = tutorial
    (shown,) = blocks(TUTORIAL, "text")
    assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines())


@pytest.mark.parametrize("measure", ["landmark_error_mm", "dice", "hd95_mm"])
def test_the_tutorial_gives_the_scores(tutorial, measure):
    _, printed = tutorial
    shown = re.search(rf"`{measure}` \| (\S+) \| (\S+)", TUTORIAL).groups()
    found = re.search(rf"^{measure} +(\S+) +(\S+)$", printed, re.MULTILINE).groups()
    # The figures are rounded, and devices differ a little.
    tolerance = 0.01 if measure == "dice" else 0.2
    assert list(map(float, found)) == pytest.approx(list(map(float, shown)), abs=tolerance)


def test_the_tutorial_gives_the_change_of_volume(tutorial):
    _, printed = tutorial
    shown = re.search(r"`jacobian_mean` is ([\d.]+)", TUTORIAL)[1]
    found = re.search(r"^label .*jacobian_mean.*\n(?:\S+ +){3}(\S+)", printed, re.MULTILINE)[1]
    assert float(found) == pytest.approx(float(shown), abs=0.01)


@pytest.mark.parametrize("scan", ["baseline", "followup"])
def test_the_warped_labels_lie_on_the_lung(tutorial, scan):
    folder, _ = tutorial
    overlap = sitk.LabelOverlapMeasuresImageFilter()
    overlap.Execute(
        *(sitk.ReadImage(str(folder / f"{name}.nii.gz")) for name in (f"labels_on_{scan}", f"{scan}_labels"))
    )
    assert overlap.GetDiceCoefficient() > 0.95


def test_a_landmark_mends_the_worst_place(tutorial):
    _, printed = tutorial
    shown = re.search(r"falls from ([\d.]+) to ([\d.]+)", GUIDED).groups()
    found = re.findall(r"^landmark_error_max_mm +\S+ +(\S+)$", printed, re.MULTILINE)
    assert list(map(float, found)) == pytest.approx(list(map(float, shown)), abs=0.2)


def test_masks_keep_the_volume_as_shown(tutorial):
    _, printed = tutorial
    bones, liver = (
        re.search(rf"^\| {row} \|(.*)\|$", GUIDED, re.MULTILINE)[1].split("|") for row in ("Bones", "Liver")
    )
    shown = [*bones[:2], *liver[:2], *bones[2:], *liver[2:]]
    rows = re.findall(r"^label .*jacobian_mean.*\n(?:\S+ +){3}(\S+) +(\S+)", printed, re.MULTILINE)[-4:]
    assert [float(figure) for row in rows for figure in row] == pytest.approx(list(map(float, shown)), abs=0.01)


def test_the_specimen_has_the_strains_that_are_shown(tmp_path):
    printed = run_commands(SPECIMEN, tmp_path)
    still, loaded = (
        {row[0]: dict(zip(names.split(), map(float, row), strict=True)) for row in map(str.split, rows)}
        for names, *rows in re.findall(r"^(label .*zz_mean)\n(.*)\n(.*)", printed, re.MULTILINE)
    )
    floor = re.search(r"`magnitude_mean` is ([\d.]+\d)", SPECIMEN)[1]
    assert still["1"]["magnitude_mean"] == pytest.approx(float(floor), abs=1e-4)
    shown = re.findall(r"^\| (\d) \| `(\w+)` \| (\S+)", SPECIMEN, re.MULTILINE)
    assert len(shown) == 3
    for label, column, figure in shown:
        assert loaded[label][column] == pytest.approx(float(figure), rel=0.01, abs=6e-4)


def test_the_option_tables_are_current():
    remedy = f"run: python3 tests/manual/option_tables.py {PROGRAM}"
    assert option_tables.PAGE.read_text() == option_tables.page(PROGRAM), remedy


def test_the_advice_names_real_options():
    flag = re.compile(r"--[a-z][a-z-]+")
    named = set(flag.findall(re.sub(r"\]\(.*?\)", "", TUTORIAL + TROUBLESHOOTING + GUIDED + SPECIMEN)))
    assert len(named) > 20
    assert named <= set(flag.findall(option_tables.PAGE.read_text()))


def test_the_advice_quotes_real_messages():
    source = "".join(file.read_text() for file in (ROOT / "src").rglob("*.cpp"))
    quotes = re.findall(r'^\| "(.*?)" \|', TROUBLESHOOTING, re.MULTILINE)
    assert len(quotes) > 8
    assert [quote for quote in quotes if quote not in source] == []
