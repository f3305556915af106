"""A pair on which any mistake about axes, signs or units shows."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    size: tuple[int, int, int]
    spacing: tuple[float, float, float]
    angles: tuple[float, float, float]
    signs: tuple[int, int, int]

    def direction(self) -> Array:
        turn = sitk.Euler3DTransform((0, 0, 0), *self.angles).GetMatrix()
        return np.asarray(np.reshape(turn, (3, 3)) * self.signs, dtype=np.float64)

    def points(self) -> Array:
        """In z, y, x order, about the grid's middle."""
        indices = np.indices(self.size).T
        return np.asarray(((indices - (np.array(self.size) - 1) / 2) * self.spacing) @ self.direction().T)


# One is right-handed and one left-handed, so FSL flips only one. The moving grid covers the fixed one.
FIXED = Grid((44, 38, 26), (1.1, 1.4, 2.0), (0.3, -0.2, 0.4), (1, 1, 1))
MOVING = Grid((72, 90, 58), (1.5, 1.2, 1.8), (-0.2, 0.15, -0.25), (1, -1, 1))
COARSE = Grid((20, 22, 18), (5.5, 5.0, 6.0), (0.1, 0.3, -0.2), (1, 1, 1))
MIDDLE = np.array([30.0, -50.0, 80.0])


def texture(points: Array) -> Array:
    random = np.random.default_rng(1)
    waves = np.sin(points @ random.normal(0, 0.2, (3, 24)) + random.uniform(0, 7, 24))
    return np.asarray(1000 + 50 * waves.sum(axis=-1))


def motion(points: Array) -> Array:
    """Takes fixed points to moving points."""
    linear = np.array([[1.03, -0.04, 0.0], [0.05, 0.98, 0.02], [0.0, -0.03, 1.01]])
    return np.asarray(points @ linear.T + (2.0, -1.5, 1.0) + 1.2 * np.sin(np.roll(points, 1, axis=-1) / 9))


def save(name: str, grid: Grid, values: Array) -> None:
    image = sitk.GetImageFromArray(values.astype(np.float32))
    image.SetSpacing(grid.spacing)
    image.SetDirection(grid.direction().ravel().tolist())
    image.SetOrigin((grid.points()[0, 0, 0] + MIDDLE).tolist())
    sitk.WriteImage(image, name)


def save_pair() -> None:
    """Also twin.nii: the moving scene in an array of the fixed one's shape, for programs that ignore headers."""
    save("fixed.nii", FIXED, texture(motion(FIXED.points())))
    save("moving.nii", MOVING, texture(MOVING.points()))
    twin = Grid(FIXED.size, (1.15, 1.45, 2.1), (0.32, -0.2, 0.37), FIXED.signs)
    save("twin.nii", twin, texture(twin.points()))
