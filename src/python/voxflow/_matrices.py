"""Linear transforms, between the matrices that users have and those of the compiled module."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import DataError
from ._placed import Matrix, real_array
from ._spaces import Space


def matrix_of_itk(transform: Any) -> Matrix:
    """From where it takes the origin and the unit vectors, as each class has parameters of its own."""
    ndim = transform.GetDimension()
    origin, *ends = (np.array(transform.TransformPoint(point.tolist())) for point in np.eye(ndim + 1, ndim, -1))
    matrix = np.eye(4)
    matrix[:ndim, [*range(ndim), 3]] = np.column_stack([*(end - origin for end in ends), origin])
    return matrix


def checked_matrix(matrix: Matrix, name: str) -> Matrix:
    if not np.isfinite(matrix).all():
        raise DataError(f"{name}: it is not finite")
    if abs(np.linalg.det(matrix)) < 1e-12:
        raise DataError(f"{name}: it flattens space")
    return matrix


def _entries(space: Space) -> Any:
    """Where those of a user's matrix stand in one of 4×4."""
    axes = [*space.axes(), 3]
    return np.ix_(axes, axes)


def matrix_in(given: Any, name: str, space: Space) -> Matrix:
    ndim, values = space.ndim, real_array(given, name)
    if values.shape != (ndim + 1, ndim + 1):
        raise DataError(f"{name}: its shape is {values.shape}, but that of a matrix in {ndim}D is {(ndim + 1,) * 2}")
    if not np.allclose(values[-1], np.eye(ndim + 1)[-1]):
        raise DataError(f"{name}: a matrix's last row must be {'0, ' * ndim}1; is it transposed?")
    matrix = np.eye(4)
    matrix[_entries(space)] = values
    return space.world() @ checked_matrix(matrix, name) @ space.world()


def matrix_out(matrix: Matrix, space: Space) -> NDArray[np.float64]:
    return np.array((space.world() @ matrix @ space.world())[_entries(space)])
