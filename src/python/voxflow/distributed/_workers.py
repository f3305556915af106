"""A worker's device, and the size of block that its memory holds."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping

from dask.distributed import get_worker
from dask.utils import format_bytes
from distributed.system import MEMORY_LIMIT

from .._calls import Call, Table, devices
from .._core import DeviceError, UsageError, whole_device_bytes
from ._geometry import Lattice
from ._runner import Clock

DEVICE_VARIABLE = "VOXFLOW_WORKER_DEVICE"
HALO = 24
"""In voxels, as in the solver's own blocks. One warp's smoothing reaches about 20."""

# With its halo, the largest still has at most 2^25 voxels, beyond which the solver leaves its features out.
_SIDES = (256, 192, 128, 96, 64, 32)
_PROGRAM_BYTES = 400 << 20
# For each voxel of a block with its halo.
_TASK_BYTES = 80
_SOLVER_BYTES = 330
_LEAN_SOLVER_BYTES = 160


def bytes_in(size: str | int) -> int:
    """As the program reads a size, where K, M, G and T are powers of 1024."""
    text = str(size).strip().upper().removesuffix("B").removesuffix("I")
    power = "KMGT".find(text[-1:] or " ") + 1
    try:
        if (count := int(float(text[:-1] if power else text) * 1024**power)) > 0:
            return count
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"memory is '{size}', but must be a size such as 500M or 4G")


def matching_devices(table: Table, device: str | int) -> Table:
    """The default one first."""
    wanted = str(device).lower()

    def matches(kind: str, number: int, name: str) -> bool:
        is_exact = wanted in ("auto", "gpu", "cpu") or wanted.isdecimal()
        return wanted in ("auto", kind.lower(), str(number)) if is_exact else wanted in name.lower()

    rows = [row for row in table if matches(row["kind"], row["number"], row["name"])]
    if not rows:
        names = ", ".join(f"{row['number']}: {row['name']}" for row in table)
        raise DeviceError(f"no OpenCL device matches '{device}'; the devices are {names}")
    return sorted(rows, key=lambda row: not row["is_default"])


def worker_device() -> str:
    return os.environ.get(DEVICE_VARIABLE, "auto")


def threads_for(has_gpu: bool, cores: int, memory: int) -> int:
    """A GPU waits for the host unless several tasks read and write at once. A CPU's driver uses all cores itself."""
    affordable = (memory - _PROGRAM_BYTES) // (_TASK_BYTES * (_SIDES[0] + 2 * HALO) ** 3)
    return max(min(cores, affordable, 12), 1) if has_gpu else 1


@dataclasses.dataclass(frozen=True)
class Capacity:
    device: str
    is_gpu: bool
    device_bytes: int
    host_bytes: int
    threads: int

    @property
    def _host_room(self) -> float:
        return 0.9 * self.host_bytes - _PROGRAM_BYTES

    def holds_whole(self, fixed: Lattice, moving: Lattice, options: Mapping[str, str]) -> bool:
        """Runs on a worker, as the solver plans for its device."""
        room = self._host_room - _TASK_BYTES * max(fixed.box.voxels, moving.box.voxels)
        most = min(0.8 * self.device_bytes, math.inf if self.is_gpu else room)
        return room > 0 and Call(worker_device()).run(whole_device_bytes, fixed.grid(), moving.grid(), options) <= most

    def block_side(self, options: Mapping[str, str], spread: float = 1) -> int:
        """`spread` is how many moving voxels a block needs for each of its own."""
        solver = _LEAN_SOLVER_BYTES if options == {"preset": "motion"} else _SOLVER_BYTES
        host = self.threads * _TASK_BYTES + (0 if self.is_gpu else solver)
        most = min(self._host_room / host, 0.8 * self.device_bytes / solver)
        for side in _SIDES:
            if (side + 2 * HALO) ** 3 * (2 + max(spread, 1)) / 3 <= most:
                return side
        raise DeviceError(
            f"too little memory: a worker has {format_bytes(self.host_bytes)} for {self.threads} task(s), and its "
            f"device {format_bytes(self.device_bytes)}, which holds not even the smallest block"
        )


def own_capacity(_: Clock) -> Capacity:
    """Runs on a worker."""
    worker, device = get_worker(), matching_devices(devices(), worker_device())[0]
    limit = worker.memory_manager.memory_limit or MEMORY_LIMIT
    return Capacity(device["name"], device["kind"] == "GPU", device["memory_bytes"], limit, worker.state.nthreads)


def require_block(side: int | None) -> None:
    if side is not None and not (16 <= side <= 1024 and side % 16 == 0):
        raise UsageError(f"block is {side}, but must be a multiple of 16 from 16 to 1024")
