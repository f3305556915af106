"""The deformable stage of the GPU peers, from volumes on the device to a field on the device."""

import time
from collections.abc import Callable
from typing import Any

Voxels = Any  # a NumPy array [z, y, x], scaled to 0..1


def warm_seconds(work: Callable[[], object], wait: Callable[[], object]) -> float:
    """The faster of two runs after one that compiles."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        wait()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def fireants(fixed: Voxels, moving: Voxels) -> float:
    """Greedy registration with the settings of its quick start."""
    import SimpleITK as sitk
    import torch
    from fireants.io.image import BatchedImages, Image
    from fireants.registration.greedy import GreedyRegistration

    images = [BatchedImages([Image(sitk.GetImageFromArray(voxels))]) for voxels in (fixed, moving)]

    def work() -> None:
        GreedyRegistration(
            [4, 2, 1], [200, 100, 25], *images, cc_kernel_size=5, smooth_grad_sigma=1, progress_bar=False
        ).optimize()

    return warm_seconds(work, torch.cuda.synchronize)


def cucim(fixed: Voxels, moving: Voxels) -> float:
    """TV-L1 with its defaults."""
    import cupy
    from cucim.skimage.registration import optical_flow_tvl1

    volumes = [cupy.asarray(voxels) for voxels in (fixed, moving)]
    return warm_seconds(lambda: optical_flow_tvl1(*volumes), cupy.cuda.Device().synchronize)


PEERS = {"FireANTs": fireants, "cuCIM": cucim}
