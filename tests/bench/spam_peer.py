#!/usr/bin/env python3
"""spam's subset correlation behind voxflow's command line: spam_peer.py register FIXED MOVING -o FIELD

Each subset is searched for by whole voxels, and then refined as an affine map with cubic interpolation. One that does
not converge takes its nearest neighbour's shift, and the field is linear between the subsets' centres.
It needs spam 0.9.1, and volumes with voxels of size 1.
"""

import argparse

import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from spam import DIC

SEARCH_VOXELS = 5
CONVERGED = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["register"])
    parser.add_argument("volumes", nargs=2)
    parser.add_argument("-o", dest="field", required=True)
    parser.add_argument("-q", action="store_true", help="ignored")
    parser.add_argument("--half-window", type=int, default=8, help="also the distance between subsets")
    arguments = parser.parse_args()
    fixed, moving = (sitk.GetArrayFromImage(sitk.ReadImage(path, sitk.sitkFloat32)) for path in arguments.volumes)
    step = arguments.half_window
    first = step + SEARCH_VOXELS - 1
    nodes = np.stack(np.meshgrid(*(np.arange(first, side - first + 1, step) for side in fixed.shape), indexing="ij"))
    centres, half_window = nodes.reshape(3, -1).T, np.full(3, step)

    reach = np.tile([-SEARCH_VOXELS, SEARCH_VOXELS], 3)
    at_rest = np.tile(np.eye(4), (len(centres), 1, 1))
    starts = DIC.pixelSearchLocal(fixed, moving, half_window, reach, centres, PhiField=at_rest)[0]
    maps, status, *_ = DIC.ldic(fixed, moving, centres, half_window, PhiField=starts, interpolationOrder=3)
    has_failed = status.reshape(nodes.shape[1:]) != CONVERGED
    z, y, x = ndimage.distance_transform_edt(has_failed, return_distances=False, return_indices=True)
    shifts = maps[:, :3, 3].T.reshape(nodes.shape)[:, z, y, x]
    between = (np.indices(fixed.shape) - first) / step
    field = [ndimage.map_coordinates(shift, between, order=1, mode="nearest") for shift in shifts[::-1]]
    sitk.WriteImage(sitk.GetImageFromArray(np.stack(field, axis=-1)), arguments.field)


if __name__ == "__main__":
    main()
