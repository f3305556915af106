"""Makes the scans of the specimen tutorial: python examples/tutorial/make_specimen.py FOLDER

A cube of grains is scanned twice at rest, and once under load. The load shortens it by 2% along z, widens it by 0.6%,
and opens a crack of two voxels across x. Each scan has its own noise.
"""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy import ndimage

SIDE, MARGIN, VOXEL_MM = 56, 8, 0.05
STRETCH_ZYX = (0.98, 1.006, 1.006)
CRACK_AT, CRACK_WIDTH = 12, 2
AIR, SOLID, NOISE = 2000, 20000, 400


def save(values: NDArray[np.generic], path: Path) -> None:
    image = sitk.GetImageFromArray(values)
    image.SetSpacing([VOXEL_MM] * 3)
    sitk.WriteImage(image, str(path))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    smooth = ndimage.gaussian_filter(rng.normal(size=[SIDE + 2 * MARGIN] * 3), 1.8)
    grains = AIR + (SOLID - AIR) * (1 + np.tanh(smooth / smooth.std())) / 2
    middle = (SIDE - 1) / 2
    place = np.indices([SIDE] * 3) - middle

    def scan(name: str, source: NDArray[np.floating], is_open: NDArray[np.bool_] | bool = False) -> None:
        values = np.where(is_open, AIR, ndimage.map_coordinates(grains, source + middle + MARGIN, order=3))
        save(np.clip(values + rng.normal(0, NOISE, values.shape), 0, None).astype(np.uint16), folder / name)

    scan("rest.nii", place)
    scan("rest_again.nii", place)
    opened = np.clip(place[2] - CRACK_AT, 0, CRACK_WIDTH)
    closed = np.stack([place[0], place[1], place[2] - opened])
    scan("loaded.nii", closed / np.reshape(STRETCH_ZYX, (3, 1, 1, 1)), (opened > 0) & (opened < CRACK_WIDTH))

    is_inner = np.abs(place).max(axis=0) < SIDE / 2 - MARGIN
    from_crack = place[2] - CRACK_AT
    regions = np.select([from_crack < -8, np.abs(from_crack) < 1], [1, 2])
    save((regions * is_inner).astype(np.uint8), folder / "regions.nii")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
