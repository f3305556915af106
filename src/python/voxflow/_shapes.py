"""An array cannot say what its axes are, so `warp` refuses shapes that suggest another order."""

from typing import Any

import numpy as np

from ._core import DataError, UsageError

_MOST_COLOURS = 4


def array_to_warp(
    image: Any, grid: tuple[int, ...], moving: tuple[int, ...] | None, has_own_grid: bool, channel_axis: int | None
) -> Any:
    """With any channels last. `grid` is the field's shape, and `moving` that of the moving image, if it is known."""
    expected, whose = (moving, "that of moving was") if moving else (grid, "the field's grid is")
    image = _channels_last(image, expected, whose, channel_axis)
    shape = np.shape(image)[: len(expected)]
    # The moving image may differ from the field in size, but hardly by having the same sides in another order.
    if shape != expected and not has_own_grid and (moving or sorted(shape) == sorted(expected)):
        raise DataError(
            f"image: its shape is {shape}, but {whose} {expected}; the axes must be in the same order, "
            "and an image on another grid needs moving_spacing"
        )
    return image


def _channels_last(image: Any, expected: tuple[int, ...], whose: str, channel_axis: int | None) -> Any:
    """`expected` is the shape that the image most likely has without its channels."""
    shape, ndim = np.shape(image), len(expected)
    if channel_axis is not None:
        if len(shape) != ndim + 1 or not -len(shape) <= channel_axis < len(shape):
            raise UsageError(f"channel_axis is {channel_axis}, but the image's shape is {shape} and the field {ndim}D")
        return np.moveaxis(image, channel_axis, -1)
    if len(shape) != ndim + 1 or shape[:-1] == expected:
        return image
    if shape[1:] != expected and shape[-1] <= _MOST_COLOURS < shape[0]:
        return image
    raise DataError(
        f"image: its shape is {shape}, but {whose} {expected}; channels must come last, or be named by channel_axis"
    )
