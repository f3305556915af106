"""Runs voxflow, and reads back what it makes of a file. Arrays have the axes T, Z, Y, X and C."""

import os
import subprocess
from dataclasses import dataclass

import nrrd
import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

TURN = Rotation.from_rotvec([0.3, -0.2, 0.5]).as_matrix()


def affine(spacing=(1, 1, 1), origin=(0, 0, 0), direction=None):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([(np.eye(3) if direction is None else direction) * spacing, origin])
    return matrix


OBLIQUE = affine((0.5, 0.75, 2), (10, -20, 30), TURN)
FLIP = np.diag([-1, -1, 1, 1])


def noise(shape, dtype="u2"):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


def texture(shape, seed=0):
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)
    return np.clip(128 + 40 * smooth / smooth.std(), 0, 255)


def attempt(line):
    return subprocess.run([os.environ["VOXFLOW_PROGRAM"], *line.split()], capture_output=True, text=True)


def run(line):
    done = attempt(line)
    assert done.returncode == 0, done.stderr
    return done.stderr


def refusal(line):
    done = attempt(line)
    assert done.returncode == 3, done.stderr
    return done.stderr


@dataclass
class Read:
    values: np.ndarray
    affine: np.ndarray  # LPS
    time_step: float
    said: str


def load(name, said=""):
    values, header = nrrd.read(name)
    kinds = header["kinds"]
    first = kinds.index("domain")
    values = values if first else values[None]
    values = values if values.ndim == 5 else values[..., None]
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([*header["space directions"][first : first + 3], header["space origin"]])
    return Read(values.T, matrix, header.get("spacings", [0])[-1], said)


def read(arguments):
    return load("read.nrrd", run(f"convert {arguments} -o read.nrrd"))


def expect(found, values, matrix=None, time_step=None):
    """`values` may leave out axes of length 1 if `found` has the same ones."""
    np.testing.assert_array_equal(found.values if values.ndim == 5 else found.values.squeeze(), values)
    if matrix is not None:
        np.testing.assert_allclose(found.affine, matrix, rtol=1e-5, atol=2e-6 * np.abs(matrix[:3]).max())
    if time_step is not None:
        np.testing.assert_allclose(found.time_step, time_step, rtol=1e-6)


def itk_image(values, matrix, is_vector=False):
    image = sitk.GetImageFromArray(values, isVector=is_vector)
    rank = image.GetDimension()
    spacing = np.linalg.norm(matrix[:rank, :rank], axis=0)
    image.SetSpacing(spacing)
    image.SetOrigin(matrix[:rank, 3])
    image.SetDirection((matrix[:rank, :rank] / spacing).ravel())
    return image


def identity():
    sitk.WriteTransform(sitk.AffineTransform(3), "identity.tfm")
    return "identity.tfm"
