"""Registers 2D images and 3D volumes by TV-L1 optical flow, on any OpenCL device."""

from ._calls import VoxflowWarning
from ._core import DataError, DeviceError, UsageError
from ._core import version as __version__
from ._registration import Registration, Verdict, jacobian, register, warp
from ._scikit_image import optical_flow_tvl1

__all__ = [
    "DataError",
    "DeviceError",
    "Registration",
    "UsageError",
    "Verdict",
    "VoxflowWarning",
    "__version__",
    "jacobian",
    "optical_flow_tvl1",
    "register",
    "warp",
]
