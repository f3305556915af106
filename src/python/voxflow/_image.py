"""What a call gives back for a path."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._calls import Call
from ._placed import FilePath, Placed


class Image:
    """Voxels with their place in the world, from `read` or from a call that was given a path. Every call takes it."""

    def __init__(self, placed: Placed) -> None:
        self._placed = placed.with_rows("upper")

    @property
    def array(self) -> NDArray[Any]:
        """Indexed [z, y, x], with frames before these axes and channels after them if there are several."""
        values = self._placed.values
        values = values if self._placed.channels > 1 else values[..., 0]
        return values if self._placed.frames > 1 else values[0]

    @property
    def spacing(self) -> tuple[float, ...]:
        """Along x, y and z, in millimetres."""
        return tuple(self._placed.grid.spacing)

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel, in LPS millimetres."""
        return tuple(self._placed.grid.origin)

    @property
    def direction(self) -> NDArray[np.float64]:
        """Its columns are the voxel axes x, y and z in LPS."""
        return np.reshape(self._placed.grid.direction, (3, 3))

    def save(self, path: FilePath) -> None:
        """In the format that the name's ending says."""
        Call().run(_core.write_image, self._placed, path)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def __repr__(self) -> str:
        spacing = " × ".join(f"{length:g}" for length in self.spacing)
        return f"<voxflow.Image of shape {self.array.shape}, {self.array.dtype}, with voxels of {spacing} mm>"
