"""Registers 2D images and 3D volumes by TV-L1 optical flow, on any OpenCL device."""

from ._batch import Batch, batch
from ._calls import VoxflowWarning, devices
from ._core import DataError, DeviceError, UsageError
from ._core import version as __version__
from ._files import convert, read, read_transform, save
from ._image import Image
from ._measures import Strain, average, evaluate, jacobian, jacobian_by_label, stats, strain
from ._points import warp_points
from ._registration import register
from ._results import Registration, Transform, Verdict
from ._scikit_image import optical_flow_tvl1
from ._series import Series, series
from ._template import Template, template
from ._transforms import compose, invert, warp

__all__ = [
    "Batch",
    "DataError",
    "DeviceError",
    "Image",
    "Registration",
    "Series",
    "Strain",
    "Template",
    "Transform",
    "UsageError",
    "Verdict",
    "VoxflowWarning",
    "__version__",
    "average",
    "batch",
    "compose",
    "convert",
    "devices",
    "evaluate",
    "invert",
    "jacobian",
    "jacobian_by_label",
    "optical_flow_tvl1",
    "read",
    "read_transform",
    "register",
    "save",
    "series",
    "stats",
    "strain",
    "template",
    "warp",
    "warp_points",
]
