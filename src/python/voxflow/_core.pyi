from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

# The name for errors; spacing, origin and direction as in ITK; and contiguous values, which are indexed
# [z, y, x, channel] in an image and [component, z, y, x] in a field.
_Placed = tuple[str, Sequence[float], Sequence[float], Sequence[float], NDArray[Any]]
# As for --device and --max-memory.
_Device = tuple[str, str | None]

version: str

class UsageError(ValueError): ...
class DataError(ValueError): ...
class DeviceError(RuntimeError): ...

def option_help() -> dict[str, str]: ...
def register(
    fixed: _Placed,
    moving: _Placed,
    fixed_mask: _Placed | None,
    moving_mask: _Placed | None,
    channels: Sequence[tuple[_Placed, _Placed, float]],
    start: _Placed | Sequence[Sequence[float]] | None,
    wants_inverse: bool,
    settings: Mapping[str, str],
    device: _Device,
    /,
) -> tuple[NDArray[Any], NDArray[Any] | None, str]: ...
def warp(
    image: _Placed, field: _Placed, interpolation: str, fill: float | None, as_float: bool, device: _Device, /
) -> tuple[NDArray[Any], list[str], list[str]]: ...  # With the warnings and the notes.
def jacobian(field: _Placed, device: _Device, /) -> NDArray[Any]: ...
