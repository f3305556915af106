"""Runs the commands of docs/radiotherapy.md, with the real plastimatch."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from program import affine, itk_image, texture

PAGE = Path(__file__).parents[2] / "docs" / "radiotherapy.md"
GRID = affine((2, 2, 3), (-30, -20, 10))


def shell(script):
    path = f"{Path(os.environ['VOXFLOW_PROGRAM']).parent}:{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def patient(shift):
    """The CT, a tumour and a dose, moved by so many rows."""
    z, y, x = np.indices((16, 32, 32))
    distance = np.sqrt((1.5 * (z - 8)) ** 2 + (y - 14 - shift) ** 2 + (x - 16) ** 2)
    ct = texture((16, 40, 32))[:, 4 - shift : 36 - shift]
    return ct.astype("i2"), (distance < 6).astype("u1"), (60 * np.exp(-((distance / 6) ** 2))).astype("f4")


def test_contours_and_doses_go_there_and_back():
    for name, shift in ("planning", 0), ("today", 3):
        Path(f"made_{name}").mkdir()
        for file, values in zip(["ct.nrrd", f"made_{name}/tumour.nrrd", "dose.nrrd"], patient(shift), strict=True):
            sitk.WriteImage(itk_image(values, GRID), file)
        inputs = f"--input ct.nrrd --input-prefix made_{name} --input-dose-img dose.nrrd"
        shell(f"plastimatch convert {inputs} --output-dicom {name} --filenames-without-uids")
    shell("".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)))
    for result, scan, shift in ("today_rt", "today", 3), ("planning_rt", "planning", 0):
        outputs = f"--output-prefix found_{scan} --prefix-format nrrd --output-dose-img found.nrrd"
        shell(f"plastimatch convert --input {result} --referenced-ct {scan} {outputs}")
        _, tumour, dose = patient(shift)
        found = sitk.GetArrayFromImage(sitk.ReadImage(f"found_{scan}/tumour.nrrd")) > 0
        assert 2 * (found & tumour).sum() / (found.sum() + tumour.sum()) > 0.95
        assert np.abs(sitk.GetArrayFromImage(sitk.ReadImage("found.nrrd")) - dose).max() < 2
