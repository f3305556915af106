"""Makes commands of the peers that are Python libraries: python_peers.py PEER FIXED MOVING FIELD."""

import shlex
import sys


def scikit_image(fixed: str, moving: str, field: str) -> None:
    # Imported here, so that each peer pays for its own start-up alone.
    import numpy as np
    import SimpleITK as sitk
    from skimage.exposure import rescale_intensity
    from skimage.registration import optical_flow_tvl1

    volumes = [
        rescale_intensity(sitk.GetArrayFromImage(sitk.ReadImage(name)), out_range=(0, 1)) for name in (fixed, moving)
    ]
    flow = optical_flow_tvl1(*volumes)
    sitk.WriteImage(sitk.GetImageFromArray(np.moveaxis(flow, 0, -1), isVector=True), field)


def greedy(fixed: str, moving: str, field: str) -> None:
    from picsl_greedy import Greedy3D

    Greedy3D().execute(shlex.join(["-i", fixed, moving, "-o", field, "-m", "NCC", "2x2x2", "-n", "100x50x10"]))


if __name__ == "__main__":
    {"scikit-image": scikit_image, "greedy": greedy}[sys.argv[1]](*sys.argv[2:])
