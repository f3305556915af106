"""scikit-image's optical_flow_tvl1, on voxflow's solver."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._calls import Call, turn, warn_caller
from ._guidance import Guidance
from ._placed import as_numpy, real_array
from ._progress import showing
from ._spaces import space_of

_LEAST_LAMBDA = 0.001
# Floats from 0 to 255 would ask for thousands. scikit-image's `tightness` then still smooths; ours does not.
_GREATEST_LAMBDA = 100


def _as_scikit_image_sees(image: ArrayLike, name: str) -> NDArray[np.float64]:
    """It divides integers by their type's greatest value, and takes floats as they are."""
    values, dtype = real_array(image, name), as_numpy(image, name).dtype
    return np.asarray(values / np.iinfo(dtype).max if dtype.kind in "iu" else values, dtype=np.float64)


def _finite_range(image: NDArray[np.float64]) -> tuple[float, float]:
    finite = np.isfinite(image)
    return float(image.min(where=finite, initial=np.inf)), float(image.max(where=finite, initial=-np.inf))


def _survives_cut(image: NDArray[np.float64], low: float, high: float) -> bool:
    """Whether low..high leaves half of the contrast among the bulk of its values."""
    values = image[np.isfinite(image)]
    bulk = np.percentile(values, (10, 90))
    if bulk[0] == bulk[1]:  # Small objects on an even background.
        bulk = np.array([values.min(), values.max()])
    return bool(np.ptp(bulk.clip(low, high)) > np.ptp(bulk) / 2)


def _on_one_scale(
    reference: NDArray[np.float64], moving: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[str]]:
    """With any warning. The solver scales each image's own range to 0..1, so both are cut to the range they share."""
    lows, highs = zip(_finite_range(reference), _finite_range(moving), strict=True)
    low, high = max(lows), min(highs)
    if low < high and _survives_cut(reference, low, high) and _survives_cut(moving, low, high):
        return reference.clip(low, high), moving.clip(low, high), []
    ranges = " and ".join(f"{least:g} to {greatest:g}" for least, greatest in zip(lows, highs, strict=True))
    return reference, moving, [f"the images' value ranges differ ({ranges}); the second is scaled to the first"]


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
        prefilter: Smooths the flow more after each warp, by a Gaussian in place of a median.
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

    if not attachment > 0:
        raise _core.UsageError(f"attachment is {attachment}, but must be positive")
    space = space_of(reference, "reference_image")
    blank = [least == greatest for least, greatest in map(_finite_range, (reference, moving))]
    if any(blank):
        warn_caller([] if all(blank) else ["one of the images is blank, so the flow is zero"])
        return np.zeros((reference.ndim, *reference.shape), dtype)

    reference, moving, doubts = _on_one_scale(reference, moving)
    low, high = _finite_range(reference)
    if attachment * (high - low) < _LEAST_LAMBDA:
        doubts.append(
            f"the values span only {high - low:g} on scikit-image's scale, where integers are divided by their type's "
            "greatest, so the flow hardly follows them; scale the images to 0..1, or raise attachment"
        )
    settings = {
        "preset": "classic",
        "clip_percent": 0,
        "lambda": np.clip(attachment * (high - low), _LEAST_LAMBDA, _GREATEST_LAMBDA),
        "tau": tightness,
        "warps": num_warp,
        "iterations": 3 * num_iter,
        # Without it, single voxels of a fine texture lock onto the wrong neighbour.
        "field_sigma": 1 if prefilter else 0.5,
    }
    texts = {name: str(value) for name, value in settings.items()}
    target, source = space.volume(reference, "reference_image"), space.volume(moving, "moving_image")
    with showing(None, "optical_flow_tvl1") as shown, turn():
        call = Call(progress=shown)
        pairs = [(target, source, 1)]
        flow, *_ = _core.register(call, pairs, [None, None], None, Guidance(), texts, False, False, False, False, [])
    for warning in call.warnings:
        doubts.append(warning + " (only voxflow.register takes a preset)" * ("preset=" in warning))
    warn_caller(doubts)
    return np.asarray(space.to_field(flow), dtype=dtype)
