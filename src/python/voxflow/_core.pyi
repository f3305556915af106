from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import BatchRequest
from ._calls import Call, Table
from ._chains import Chain, Step
from ._guidance import Guidance
from ._measures import Derivative
from ._placed import FilePath, Grid, Matrix, Placed, Points
from ._series import SeriesRequest
from ._template import TemplateRequest

# A NIfTI header's intent code, name and first parameter.
_Intent = tuple[int, str, float]

version: str

class UsageError(ValueError): ...
class DataError(ValueError): ...
class DeviceError(RuntimeError): ...

class RunReport:
    def json(self) -> str: ...

def set_helper_program(program: FilePath, /) -> None: ...
def option_help() -> dict[str, str]: ...
def devices(call: Call, /) -> Table: ...

# files.cpp
def read_image(
    call: Call, path: FilePath, uid: str, spacing: Sequence[float] | None, keeps_shear: bool, /
) -> Placed: ...
def read_volumes(call: Call, path: FilePath, channel: str | None, /) -> list[Placed]: ...
def read_grid(call: Call, path: FilePath, keeps_shear: bool, /) -> Grid: ...
def read_field(call: Call, path: FilePath, /) -> Placed: ...
def read_chain(call: Call, paths: Sequence[FilePath], /) -> list[Step]: ...
def read_transform(
    call: Call, path: FilePath, from_: str | None, fixed: Grid | None, moving: Grid | None, /
) -> Placed | Matrix: ...
def write_image(call: Call, image: Placed, path: FilePath, /) -> None: ...
def write_bytes(call: Call, content: bytes, path: FilePath, /) -> None: ...
def write_transform(
    call: Call,
    step: Step,
    alignment: Matrix | None,
    path: FilePath,
    to: str,
    fixed: Grid | None,
    moving: Grid | None,
    /,
) -> None: ...
def convert_file(
    call: Call, path: FilePath, output: FilePath, from_: str | None, to: str, fixed: Grid | None, moving: Grid | None, /
) -> None: ...
def nifti_meaning(image: Placed, intent: _Intent, /) -> tuple[str, bool, bool]: ...
def nifti_intent(image: Placed, /) -> _Intent: ...
def field_of_nifti(call: Call, image: Placed, intent: _Intent, /) -> Placed: ...

# fields.cpp
def holds_vectors(image: Placed, /) -> bool: ...
def holds_alignment(field: Placed, own_alignment: Matrix | None, matrix: Matrix, /) -> bool: ...
def warp(
    call: Call,
    chain: Chain,
    image: Placed,
    reference: Grid | None,
    interpolation: str | None,
    fill: float | None,
    as_float: bool,
    quantity: str | None,
    advises: bool,
    preserves_mass: bool,
    /,
) -> Placed: ...
def compose(call: Call, chain: Chain, reference: Grid | None, /) -> Placed: ...
def invert(call: Call, chain: Chain, reference: Grid | None, /) -> Placed: ...
def move_points(
    call: Call, chain: Chain, points: Points, from_fixed: bool, output: Points | None, /
) -> tuple[NDArray[np.float64], str]: ...  # In LPS, and the coordinates of the file.
def jacobian(call: Call, inputs: Derivative, log: bool, /) -> tuple[Placed, Table]: ...
def strain(
    call: Call, inputs: Derivative, is_small: bool, myocardium: Sequence[int], vtk: FilePath | None, /
) -> tuple[Placed, Placed, Placed, Table, Placed | None, NDArray[np.float64] | None]: ...
def stats(call: Call, labels: Placed, image: Placed | None, percents: Sequence[float], /) -> Table: ...
def evaluate(
    call: Call,
    chain: Chain,
    fixed_grid: Grid | None,
    images: tuple[Placed, Placed] | None,
    points: tuple[Points, Points] | None,
    labels: tuple[Placed, Placed] | None,
    inverse: Chain | None,
    mask: Placed | None,
    preset: str | None,
    /,
) -> str: ...
def average(
    call: Call,
    inputs: Sequence[Placed] | Sequence[FilePath],
    weights: Sequence[float],
    is_sum: bool,
    votes: bool,
    reference: Grid | None,
    target: Placed | None,
    atlases: Sequence[Placed] | Sequence[FilePath],
    /,
) -> Placed: ...

# registrations.cpp
def register(
    call: Call,
    channels: Sequence[tuple[Placed, Placed, float]],
    masks: Sequence[Placed | None],
    start: Step | None,
    guidance: Guidance,
    settings: Mapping[str, str],
    affine_only: bool,
    wants_inverse: bool,
    wants_confidence: bool,
    wants_energies: bool,
    earlier_warnings: Sequence[str],
    /,
) -> tuple[Placed, Placed | None, Placed | None, RunReport]: ...
def whole_device_bytes(call: Call, fixed: Grid, moving: Grid, settings: Mapping[str, str], /) -> int: ...
def draw(
    call: Call,
    run: RunReport,
    fixed: Placed,
    moving: Placed,
    field: Placed,
    confidence: Placed | None,
    labels: Sequence[Placed],
    is_page: bool,
    /,
) -> bytes: ...

# `keep` gets each frame's number and grid, its field, inverse and alignment, the corrected frame, and its labels.
def series(
    call: Call, request: SeriesRequest, keep: Callable[..., Any], /
) -> tuple[Table, float | None, Placed | None, bytes]: ...
def batch(call: Call, request: BatchRequest, row_ended: Callable[[float], None], /) -> Table: ...

# templates.cpp
def template(call: Call, request: TemplateRequest, progress: Callable[[float], None], /) -> tuple[Table, str]: ...
