"""Whatever stands for a transform, or a list of such, as the steps that the compiled module takes."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _core, _results
from ._calls import Call
from ._core import DataError, UsageError
from ._kinds import AntsSpace, ItkSpace
from ._matrices import checked_matrix, matrix_in, matrix_of_itk, matrix_out
from ._placed import Grid, Matrix, Placed, is_instance, is_path, real_array
from ._spaces import ArraySpace, Space, Spacing, respaced, space_of, world_space_of
from ._steps import Spline, Warp

Step = Placed | Spline | Matrix


@dataclasses.dataclass
class Chain:
    name: str
    steps: list[Step]
    parts: list[Any]
    """As they were given."""
    spacings: tuple[Spacing, Spacing]
    here: Space
    """Of the fixed side."""
    there: Space
    fixed: Grid | None
    moving: Grid | None

    @property
    def is_result(self) -> bool:
        return any(isinstance(part, _results.Transform) for part in self.parts)

    @property
    def files(self) -> list[Any]:
        return list(filter(is_path, self.parts))

    def matrix(self) -> Matrix | None:
        """The whole chain, if it is linear."""
        matrices = [step for step in self.steps if isinstance(step, np.ndarray)]
        if len(matrices) < len(self.steps):
            return None
        return functools.reduce(lambda inner, outer: outer @ inner, matrices, np.eye(4))

    def to_linear(self, matrix: Matrix) -> Any:
        """A SimpleITK transform if the chain has one, and otherwise a matrix."""
        if not any(map(_is_itk_transform, self.parts)):
            return matrix_out(matrix, self.here)
        import SimpleITK as sitk

        ndim = self.here.ndim
        return sitk.AffineTransform(matrix[:ndim, :ndim].ravel().tolist(), matrix[:ndim, 3].tolist())


def _is_itk_transform(part: object) -> bool:
    return is_instance(part, "SimpleITK", "Transform")


def _is_ants_transform(part: object) -> bool:
    return is_instance(part, "ants.core.ants_transform", "ANTsTransform")


def _is_matrix(part: Any, name: str) -> bool:
    """A field has at least three dimensions."""
    return world_space_of(part, name) is None and real_array(part, name).ndim == 2


def _is_one_array(items: Sequence[Any]) -> bool:
    """Whether they are the rows of a matrix or the components of a field: alike, and no transforms themselves."""
    if not all(isinstance(item, list | tuple | np.ndarray) for item in items):
        return False
    shapes = {real_array(item, "a transform").shape for item in items}
    if len(shapes) != 1:
        return False
    shape = shapes.pop()
    return shape not in ((3, 3), (4, 4)) and not (len(shape) > 2 and shape[0] == len(shape) - 1)


def parts_of(transform: Any) -> list[Any]:
    if not isinstance(transform, list | tuple):
        return [transform]
    return [np.asarray(transform)] if _is_one_array(transform) else list(transform)


def _itk_steps(transform: Any, name: str, space: Space) -> list[Step]:
    if transform.GetDimension() != space.ndim and not space.has_header:
        raise DataError(f"{name}: it has {transform.GetDimension()} dimensions, but must have {space.ndim}")
    if transform.IsLinear():
        return [checked_matrix(matrix_of_itk(transform), name)]
    transform = transform.Downcast()
    if is_instance(transform, "SimpleITK", "CompositeTransform"):
        inner_first = map(transform.GetNthTransform, reversed(range(transform.GetNumberOfTransforms())))
        return [step for part in inner_first for step in _itk_steps(part, name, space)]
    if is_instance(transform, "SimpleITK", "BSplineTransform"):
        return _steps_through_file(transform.WriteTransform, name)
    if not is_instance(transform, "SimpleITK", "DisplacementFieldTransform"):
        raise DataError(f"{name}: it is a {transform.GetName()}; make a field of it with TransformToDisplacementField")
    field = transform.GetDisplacementField()
    placed = space.field(field, name)
    return [placed.but(values=placed.values.copy())]  # A view does not keep its image alive.


def _steps_through_file(write: Callable[[str], None], name: str) -> list[Step]:
    """Each class has parameters of its own, which the reader of files knows."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "transform.mat")
        write(str(file))
        try:
            return Call().run(_core.read_chain, [file])
        except DataError as error:
            raise DataError(str(error).replace(str(file), name)) from None


def _ants_steps(transform: Any, name: str) -> list[Step]:
    import ants

    return _steps_through_file(functools.partial(ants.write_transform, transform), name)


def _steps(part: Any, name: str, space: Space) -> list[Step]:
    if isinstance(part, _results.Transform):
        return [respaced(space.of(part.field, name), part.spacing).field(part.field, name)]
    if _is_itk_transform(part) or _is_ants_transform(part):
        if not space.has_geometry:
            raise TypeError(f"{name} is an ITK transform among arrays, which have no place in its world; give a matrix")
        return _itk_steps(part, name, space) if _is_itk_transform(part) else _ants_steps(part, name)
    if is_path(part):
        space.of(part, name)
        return Call().run(_core.read_chain, [part])
    return [matrix_in(part, name, space) if _is_matrix(part, name) else space.field(part, name)]


def _refuse_second_alignment(part: Any, field: Step, matrix: Step) -> None:
    """Scripts for ANTs give the warp and the affine, which here would align twice. `part` is the field as given."""
    own = part._alignment if isinstance(part, _results.Transform) else None
    if not isinstance(field, Placed) or isinstance(field, Warp) or not isinstance(matrix, np.ndarray):
        return
    if _core.holds_alignment(field, own, matrix):
        raise DataError(
            f"{field.name}: it already holds the alignment that stands beside it, unlike a warp of ANTs; give it "
            "alone. If that is a further step, make a field of it first with compose(matrix, reference=image)"
        )


def _all_steps(parts: Sequence[Any], name: str, space: Space) -> list[Step]:
    if parts and space.has_geometry and all(map(is_path, parts)):
        return Call().run(_core.read_chain, parts)  # It looks for a second alignment too, and has the headers.
    each = [_steps(part, f"{name}[{at}]" if len(parts) > 1 else name, space) for at, part in enumerate(parts)]
    for (first, earlier), (second, later) in itertools.pairwise(zip(parts, each, strict=True)):
        _refuse_second_alignment(first, earlier[-1], later[0])
        _refuse_second_alignment(second, later[0], earlier[-1])
    return [step for steps in each for step in steps]


def _space_for(parts: Sequence[Any], name: str, images: Sequence[Any], ndim: int) -> Space:
    """That of the first field. A linear transform takes the world of the images that it is used with."""
    for part in parts:
        if not (_is_itk_transform(part) or _is_ants_transform(part)):
            field = part.field if isinstance(part, _results.Transform) else part
            if not _is_matrix(field, name):
                return space_of(field, name, is_field=True)
    for image in images:
        if (space := world_space_of(image, name)) is not None:
            return space
    for part in parts:
        if _is_itk_transform(part) or _is_ants_transform(part):
            return ItkSpace(part.GetDimension()) if _is_itk_transform(part) else AntsSpace(part.dimension)
    if parts and np.shape(parts[0]) not in ((3, 3), (4, 4)):
        raise DataError(
            f"{name}: its shape is {np.shape(parts[0])}, but a field's is (2, M, N) or (3, M, N, P), and a matrix's "
            "(3, 3) or (4, 4)"
        )
    like = next((image for image in images if image is not None), None)
    return ArraySpace(len(parts[0]) - 1 if parts else ndim, None, like)


def chain_of(
    transform: Any,
    spacing: Spacing = None,
    moving_spacing: Spacing = None,
    images: Sequence[Any] = (),
    name: str = "field",
    ndim: int | None = None,
) -> Chain:
    """`images` are the call's other arguments, the fixed side's first. Only with `ndim` may the chain be empty."""
    parts = parts_of(transform)
    if not parts and ndim is None:
        raise UsageError(f"{name} is an empty list")
    results = [part for part in parts if isinstance(part, _results.Transform)]
    first = results[0] if results and results[0] is parts[0] else None
    last = results[-1] if results and results[-1] is parts[-1] else None
    if results and spacing is not None:
        raise UsageError("spacing is for a plain field; a Registration has its own")
    spacing = results[0].spacing if results else spacing
    moving = last._moving if last and moving_spacing is None else None
    if moving_spacing is None:
        moving_spacing = last.moving_spacing if last else spacing
    space = _space_for(parts, name, images, ndim or 3)
    here, there = respaced(space, spacing), respaced(space, moving_spacing)
    steps = _all_steps(parts, name, here)
    fixed = first._fixed if first else None
    if fixed is None and steps and isinstance(steps[0], Placed):
        fixed = steps[0].grid
    name = os.fspath(parts[0]) if parts and is_path(parts[0]) else name
    return Chain(name, steps, parts, (spacing, moving_spacing), here, there, fixed, moving)


def chain_in(space: Space, transform: Any, name: str) -> Chain:
    """For a further argument of a call whose space is settled."""
    if not (parts := parts_of(transform)):
        raise UsageError(f"{name} is an empty list")
    return Chain(name, _all_steps(parts, name, space), parts, (None, None), space, space, None, None)


def as_one(chain: Chain, grid: Grid | None, call: Call) -> Placed | Matrix:
    """A matrix or one field, which lies on `grid` if it must be composed."""
    if len(chain.steps) == 1 and not isinstance(step := chain.steps[0], Spline):
        return step
    matrix = chain.matrix()
    if matrix is None and grid is None and not isinstance(chain.steps[0], Placed):
        raise UsageError(f"{chain.name} has no grid of its own; name an image with fixed")
    return call.run(_core.compose, chain, grid) if matrix is None else matrix
