"""Images whose motion is known everywhere."""

import numpy as np


def points_of(shape, spacing=1.0):
    return np.indices(shape) * np.reshape(spacing, (-1,) + (1,) * len(shape))


def texture(points, finest_wavelength=8):
    """Within about 0..1, with structure everywhere and at several scales."""
    random = np.random.default_rng(1)
    total = 0
    for wavelength in finest_wavelength * np.geomspace(1, 8, 24):
        direction = random.normal(size=len(points))
        along = np.tensordot(direction / np.linalg.norm(direction), points, 1)
        total = total + np.sin(2 * np.pi * along / wavelength + random.uniform(0, 7))
    return (0.5 + total / 28).astype(np.float32)


def ripple(points, amplitude=1.5, wavelength=50):
    """Each component differs in sign or size, and varies along another axis."""
    offsets = [1.0, -0.6, 0.3]
    return np.stack(
        [amplitude * (offsets[k] + 0.5 * np.sin(2 * np.pi * points[k - 1] / wavelength)) for k in range(len(points))]
    )


def pair(shape, spacing=1.0, **motion):
    """Fixed, moving and the true field."""
    points = points_of(shape, spacing)
    field = ripple(points, **motion)
    return texture(points + field), texture(points), field


def inner(values, ndim, margin=4):
    return values[(..., *[slice(margin, -margin)] * ndim)]


def mean_error(field, truth):
    return np.linalg.norm(inner(field - truth, len(truth)), axis=0).mean()
