"""Fails unless a field brings the demo pair's landmarks together: that in a file, or else the Python module's."""

import sys

import numpy as np
import SimpleITK as sitk

MOST_MILLIMETRES = 2.0

if len(sys.argv) > 1:
    field = sitk.ReadImage(sys.argv[1], sitk.sitkVectorFloat64)
else:
    import voxflow

    pair = sitk.ReadImage("data/fixed.mha"), sitk.ReadImage("data/moving.mha")
    field = voxflow.register(*pair, preset="followup").field

transform = sitk.DisplacementFieldTransform(field)
moved = np.array([transform.TransformPoint(point) for point in np.loadtxt("data/fixed.txt")])
error = np.linalg.norm(moved - np.loadtxt("data/moving.txt"), axis=1).mean()
print(f"mean landmark error: {error:.2f} mm")
sys.exit(0 if error < MOST_MILLIMETRES else 1)
