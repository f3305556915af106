"""Registers and warps volumes that are larger than the host's memory, in blocks, on Zarr and Dask."""

try:
    from ._applying import apply
    from ._clusters import local_cluster, slurm_cluster
    from ._points import warp_points
    from ._registering import register
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error.name} is missing; pip install 'voxflow[distributed]'", name=error.name) from None

__all__ = ["apply", "local_cluster", "register", "slurm_cluster", "warp_points"]
