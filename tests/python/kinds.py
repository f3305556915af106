"""One oblique pair, as files and in each library's own reading of them."""

import os
import subprocess

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scenes import ripple, texture

import voxflow

TURN = sitk.Euler3DTransform((0, 0, 0), 0.3, -0.2, 2.0).GetMatrix()
RAS = np.diag([-1.0, -1, 1, 1])
READERS = {
    "path": str,
    "voxflow": voxflow.read,
    "SimpleITK": sitk.ReadImage,
    "nibabel": nibabel.load,
    # It asks for an older NumPy than the other tests have; see docs/development.md.
    "ants": lambda name: pytest.importorskip("ants").image_read(name),
}


def program(*words):
    return subprocess.run([os.environ["VOXFLOW_PROGRAM"], *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def write_scene(name, size, origin, spacing, values_at):
    points = sitk.PhysicalPointSource(sitk.sitkVectorFloat64, size, origin, spacing, TURN)
    values = values_at(np.moveaxis(sitk.GetArrayFromImage(points), -1, 0))
    image = sitk.GetImageFromArray(values, isVector=values.ndim == 4)
    image.CopyInformation(points)
    sitk.WriteImage(image, name)


def regions(points):
    return np.digitize(texture(points, 30), [0.45, 0.55]).astype(np.uint8)


def write_pair():
    """Into the working folder, with labels, vectors, and what the program finds."""
    fixed, moving = [(22, 20, 16), (5, -3, 8), (1, 1.2, 1.5)], [(24, 22, 18), (6, -3, 7), (1, 1.1, 1.4)]
    for suffix, values_at in [("", texture), ("_labels", regions)]:
        write_scene(f"fixed{suffix}.nii", *fixed, lambda points, at=values_at: at(points + ripple(points, 1)))
        write_scene(f"moving{suffix}.nii", *moving, values_at)
    write_scene("vectors.nii", *moving, lambda points: np.moveaxis(ripple(points), 0, -1).astype(np.float32))
    program("register", "fixed.nii", "moving.nii", "-o", "field.nii", "--preset", "motion", "-q")


def as_saved(image):
    """Through a file that its own library writes."""
    if isinstance(image, sitk.Image):
        sitk.WriteImage(image, "seen.nii")
    elif isinstance(image, voxflow.Image):
        image.save("seen.nii")
    else:
        image.to_filename("seen.nii")
    return voxflow.read("seen.nii")


def assert_like_file(image, name, tolerance=1e-4):
    ours, theirs = voxflow.read(image) if isinstance(image, str) else as_saved(image), voxflow.read(name)
    for part in ("origin", "spacing", "direction"):
        np.testing.assert_allclose(getattr(ours, part), getattr(theirs, part), atol=1e-4)
    assert ours.array.shape == theirs.array.shape
    np.testing.assert_allclose(ours, theirs, atol=tolerance)
