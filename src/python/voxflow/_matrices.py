"""Linear transforms, between the forms that users have and the one of the compiled module."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import DataError
from ._spaces import Space, is_itk_image, real_array


def _is_itk_transform(transform: object) -> bool:
    return isinstance(transform, getattr(sys.modules.get("SimpleITK"), "Transform", ()))


def is_linear(transform: Any) -> bool:
    """Whether it is meant as such. A field has at least three dimensions."""
    return _is_itk_transform(transform) or (not is_itk_image(transform) and np.ndim(transform) == 2)


def _matrix_of_itk(transform: Any, name: str) -> NDArray[np.float64]:
    """From where it takes the origin and the unit vectors, as each class has parameters of its own."""
    if not transform.IsLinear():
        raise DataError(f"{name}: it is not linear; make a field of it with TransformToDisplacementField")
    ndim = transform.GetDimension()
    origin, *ends = (np.array(transform.TransformPoint(point.tolist())) for point in np.eye(ndim + 1, ndim, -1))
    matrix = np.eye(ndim + 1)
    matrix[:ndim] = np.column_stack([*(end - origin for end in ends), origin])
    return matrix


def matrix_rows(transform: Any, name: str, space: Space) -> list[list[float]]:
    """The first three rows of the 4×4 matrix in LPS."""
    ndim, is_itk = space.ndim, _is_itk_transform(transform)
    if is_itk and not space.has_geometry:
        raise TypeError(f"{name} is an ITK transform among arrays, which have no place in its world; give a matrix")
    matrix = _matrix_of_itk(transform, name) if is_itk else real_array(transform, name).astype(np.float64)
    if matrix.shape != (ndim + 1, ndim + 1):
        raise DataError(f"{name}: its shape is {matrix.shape}, but a matrix in {ndim}D has {(ndim + 1, ndim + 1)}")
    if not np.isfinite(matrix).all() or not np.allclose(matrix[-1], np.eye(ndim + 1)[-1]):
        raise DataError(f"{name}: a matrix must be finite, and its last row {'0, ' * ndim}1; is it transposed?")
    if abs(np.linalg.det(matrix)) < 1e-12:
        raise DataError(f"{name}: it flattens space")
    axes = [*(range(ndim) if space.has_geometry else reversed(range(ndim))), 3]
    whole = np.eye(4)
    whole[np.ix_(axes, axes)] = matrix
    rows: list[list[float]] = whole[:3].tolist()
    return rows
