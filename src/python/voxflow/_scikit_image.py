"""scikit-image's optical_flow_tvl1, on voxflow's solver."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._calls import turn
from ._spaces import real_array, spaces_of

_LEAST_LAMBDA = 0.001
# Floats from 0 to 255 would ask for thousands. scikit-image's `tightness` then still smooths; ours does not.
_GREATEST_LAMBDA = 100


def _as_scikit_image_sees(image: ArrayLike, name: str) -> NDArray[np.float32]:
    """It divides integers by their type's greatest value, and takes floats as they are."""
    values, dtype = real_array(image, name), np.asarray(image).dtype
    return np.asarray(values / np.iinfo(dtype).max if dtype.kind in "iu" else values, dtype=np.float32)


def _finite_range(image: NDArray[np.float32]) -> tuple[float, float]:
    finite = np.isfinite(image)
    return float(image.min(where=finite, initial=np.inf)), float(image.max(where=finite, initial=-np.inf))


def optical_flow_tvl1(
    reference_image: ArrayLike,
    moving_image: ArrayLike,
    *,
    attachment: float = 15,
    tightness: float = 0.3,
    num_warp: int = 5,
    num_iter: int = 10,
    tol: float = 1e-4,
    prefilter: bool = False,
    dtype: DTypeLike = np.float32,
) -> NDArray[np.floating[Any]]:
    """Stands in for skimage.registration.optical_flow_tvl1, in 2D and 3D. The flow is close to its, but not the same.

    Args:
        reference_image, moving_image: Grey images of one shape.
        attachment: The weight of the data term, on the same scale of intensities as in scikit-image.
        tightness: The solver's primal step, which limits how far the data moves the flow in one iteration.
        num_warp: Warps on each pyramid level.
        num_iter: A third of the solver's iterations in each warp.
        tol: Has no effect; every warp runs.
        prefilter: Smooths the flow after each warp, by a Gaussian in place of a median.
        dtype: The floating-point type of the result. The solver works in 32 bits.

    Returns:
        The flow in pixels, of shape (ndim, *reference_image.shape). Component k points along axis k.
    """
    if np.dtype(dtype).kind != "f":
        raise ValueError(f"dtype is {np.dtype(dtype)}, but must be a floating-point type")
    reference = _as_scikit_image_sees(reference_image, "reference_image")
    moving = _as_scikit_image_sees(moving_image, "moving_image")
    if reference.shape != moving.shape:
        raise ValueError(f"the images must have the same shape, but have {reference.shape} and {moving.shape}")

    # The solver scales each image's own range to 0..1. Cut to the range that they share, both get the same scale.
    lows, highs = zip(_finite_range(reference), _finite_range(moving), strict=True)
    low, high = max(lows), min(highs)
    if low < high:
        reference, moving = reference.clip(low, high), moving.clip(low, high)
    settings = {
        "preset": "classic",
        "clip_percent": 0,
        "lambda": np.clip(attachment * (high - low), _LEAST_LAMBDA, _GREATEST_LAMBDA),
        "tau": tightness,
        "warps": num_warp,
        "iterations": 3 * num_iter,
        "field_sigma": 0.5 if prefilter else 0,
    }
    texts = {name: str(value) for name, value in settings.items()}
    space = spaces_of(reference, "reference_image", [None])[0]
    target, source = space.volume(reference, "reference_image"), space.volume(moving, "moving_image")
    # Its warnings are left out: they suggest presets, which this call does not take.
    with turn():
        flow = _core.register(target, source, None, None, [], None, False, texts, ("auto", None))[0]
    return np.asarray(space.to_field(flow, target), dtype=dtype)
