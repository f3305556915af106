"""The deformable stage of the GPU peers. Each imports its own packages, so that any may be missing."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Voxels = Any  # a NumPy array [z, y, x], scaled to 0..1
Shifts = Any  # a NumPy array [z, y, x, 3]: where the moving volume is read, in voxels along z, y and x


def timed(work: Callable[[], Any], wait: Callable[[], object]) -> tuple[float, Any]:
    wait()
    start = time.perf_counter()
    result = work()
    wait()
    return time.perf_counter() - start, result


def torch_device(on_gpu: bool) -> tuple[Any, Callable[[], object]]:
    """With the call that waits for it."""
    import torch

    return (torch.device("cuda"), torch.cuda.synchronize) if on_gpu else (torch.device("cpu"), torch.cpu.synchronize)


def fireants(
    fixed: Voxels, moving: Voxels, on_gpu: bool, iterations: tuple[int, int, int], **settings: float
) -> tuple[float, Shifts]:
    """Greedy registration, with the settings of its quick start unless others are given."""
    import SimpleITK as sitk
    from fireants.io.image import BatchedImages, Image
    from fireants.registration.greedy import GreedyRegistration

    device, wait = torch_device(on_gpu)
    images = [BatchedImages([Image(sitk.GetImageFromArray(voxels), device)]) for voxels in (fixed, moving)]

    def work() -> Any:
        registration = GreedyRegistration(
            [4, 2, 1], list(iterations), *images, cc_kernel_size=5, smooth_grad_sigma=1, progress_bar=False, **settings
        )
        registration.optimize()
        return registration

    seconds, registration = timed(work, wait)
    # Its components are x, y and z, and 2 is the distance from the first voxel to the last.
    grid = registration.get_warp_parameters(*images)["grid"][0].detach().cpu().numpy()
    return seconds, grid[..., ::-1] * (np.array(fixed.shape, np.float32) - 1) / 2


def convex_adam(fixed: Voxels, moving: Voxels, on_gpu: bool, **settings: int) -> tuple[float, Shifts]:
    """With its defaults. The call copies the field to the host, so its time includes that."""
    import torch
    from convexAdam.convex_adam_MIND import convex_adam_pt

    device, wait = torch_device(on_gpu)
    volumes = [torch.from_numpy(voxels).to(device) for voxels in (fixed, moving)]
    return timed(lambda: convex_adam_pt(*volumes, device=device, **settings), wait)


def cucim(fixed: Voxels, moving: Voxels, on_gpu: bool, **settings: int) -> tuple[float, Shifts]:
    """TV-L1 with its defaults."""
    if not on_gpu:
        raise ValueError("cuCIM needs a GPU")
    import cupy
    from cucim.skimage.registration import optical_flow_tvl1

    volumes = [cupy.asarray(voxels) for voxels in (fixed, moving)]
    seconds, flow = timed(lambda: optical_flow_tvl1(*volumes, **settings), cupy.cuda.Device().synchronize)
    return seconds, np.moveaxis(cupy.asnumpy(flow), 0, -1)


Method = Callable[[Voxels, Voxels, bool], tuple[float, Shifts]]


@dataclass(frozen=True)
class Peer:
    package: str
    method: Method
    warm_up: Method  # the same kernels on the same sizes, in few iterations
    runs: int = 2  # the fastest counts


PEERS = {
    "FireANTs": Peer("fireants", partial(fireants, iterations=(200, 100, 25)), partial(fireants, iterations=(3, 3, 3))),
    "FireANTs-best": Peer(
        "fireants",
        partial(fireants, iterations=(200, 200, 200), smooth_warp_sigma=0.25),
        partial(fireants, iterations=(3, 3, 3), smooth_warp_sigma=0.25),
        runs=1,
    ),
    "ConvexAdam": Peer("convexAdam", convex_adam, partial(convex_adam, selected_niter=3)),
    "cuCIM": Peer("cucim-cu13", cucim, partial(cucim, num_warp=2, num_iter=2)),
}
