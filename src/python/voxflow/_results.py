"""Transform and Registration, whose methods are the package's functions."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core, _files, _measures, _points, _transforms
from ._calls import Call
from ._core import UsageError
from ._matrices import matrix_out
from ._placed import FilePath, Grid, Matrix
from ._spaces import Space, Spacing, space_of

Kind = TypeVar("Kind")


class Verdict(TypedDict):
    """Whether a registration can be trusted, judged by its similarity, overlap, folds and warnings."""

    grade: Literal["good", "doubtful", "failed"]
    reasons: list[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Transform(Generic[Kind]):
    """A field that knows the two images that it joins. Each method takes the options of the function of its name."""

    field: Kind = dataclasses.field(repr=False)
    """The displacement u on the fixed grid, so that moving(x + u(x)) matches fixed(x). It includes the alignment."""
    spacing: Spacing = None
    """For arrays, as is the next."""
    moving_spacing: Spacing = None
    _: dataclasses.KW_ONLY
    _fixed: Grid | None = dataclasses.field(default=None, repr=False)
    _moving: Grid | None = dataclasses.field(default=None, repr=False)
    _alignment: Matrix | None = dataclasses.field(default=None, repr=False)

    @property
    def moving_shape(self) -> tuple[int, ...] | None:
        """For arrays."""
        space = self._space()
        return None if space.has_geometry or self._moving is None else space.shape_of(self._moving)

    def warp(self, image: Any, **options: Any) -> Any:
        """The image, brought from the moving side to the fixed grid."""
        return _transforms.warp(image, self, **options)

    def warp_points(self, points: Any, *, from_: Literal["fixed", "moving"], **options: Any) -> NDArray[np.float64]:
        """The points, brought to the other side."""
        return _points.warp_points(points, self, from_=from_, **options)

    def invert(self, **options: Any) -> Transform[Kind]:
        """The way back, on the moving grid."""
        inverse: Transform[Kind] = _transforms.invert(self, **options)
        if self._alignment is None:
            return inverse
        return dataclasses.replace(inverse, _alignment=np.linalg.inv(self._alignment).astype(np.float64))

    def compose(self, *others: Any, **options: Any) -> Transform[Kind]:
        """This from A to B, followed by others from B on."""
        whole: Transform[Kind] = _transforms.compose(self, *others, **options)
        return whole

    def jacobian(self, **options: Any) -> Kind:
        """The local change of volume."""
        determinants: Kind = _measures.jacobian(self, **options)
        return determinants

    def strain(self, **options: Any) -> _measures.Strain:
        """The local stretch and shear."""
        return _measures.strain(self, **options)

    def evaluate(self, **inputs: Any) -> dict[str, Any]:
        """Its folds, and its errors against landmarks or labels."""
        return _measures.evaluate(self, **inputs)

    def save(self, path: FilePath, convention: str = "itk", **images: Any) -> None:
        """Writes the field, in any convention that `convert` knows."""
        _files.convert(self, path, to=convention, **images)

    def _space(self) -> Space:
        return space_of(self.field, "field", self.spacing, is_field=True)


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Registration(Transform[Kind]):
    """What `register` found. In a notebook, it shows its preview."""

    inverse: Kind | None
    """The field on the moving grid that undoes it, if that was asked for."""
    confidence: Kind | None = None
    """Each fixed voxel's expected error, in the unit of the field, if that was asked for."""
    report: dict[str, Any]
    """As from `voxflow register --json`. Its x is an array's last axis."""
    _draw: Callable[[Transform[Kind], Sequence[Any], bool], bytes] | None = None

    @property
    def verdict(self) -> Verdict:
        """The grade that `voxflow register` prints, with its reasons."""
        verdict: Verdict = self.report["verdict"]
        return verdict

    @property
    def alignment(self) -> NDArray[np.float64]:
        """The linear part as a matrix from fixed to moving points, as `init` takes it. The field holds it already."""
        return matrix_out(self._matrix(), self._space())

    def save_alignment(self, path: FilePath, convention: str = "itk") -> None:
        """Writes that matrix: for itk as .mat, .tfm or .txt; or for flirt or aladin."""
        Call().run(_core.write_transform, self._matrix(), None, path, convention, self._fixed, self._moving)

    def save_preview(self, path: FilePath, *, fixed_contours: Any = None, moving_contours: Any = None) -> None:
        """Writes one PNG picture that shows whether the registration worked. The contours are two label maps."""
        self._save_picture(path, (".png",), (fixed_contours, moving_contours), is_page=False)

    def save_report(self, path: FilePath, *, fixed_contours: Any = None, moving_contours: Any = None) -> None:
        """Writes an HTML page of the same, with slices to browse."""
        self._save_picture(path, (".html", ".htm"), (fixed_contours, moving_contours), is_page=True)

    def _matrix(self) -> Matrix:
        return np.vstack([self.report["alignment"], [0, 0, 0, 1]])

    def _save_picture(self, path: FilePath, endings: tuple[str, ...], contours: tuple[Any, Any], is_page: bool) -> None:
        if not str(path).lower().endswith(endings):
            raise UsageError(f"{path}: the name must end in {endings[0]}")
        if self._draw is None:
            raise UsageError("a result that was pickled or copied has no pictures, as it lacks the two images")
        labels = [image for image in contours if image is not None]
        if len(labels) == 1:
            raise UsageError("fixed_contours and moving_contours go together")
        Call().run(_core.write_bytes, self._draw(self, labels, is_page), path)

    def _repr_png_(self) -> bytes | None:
        return None if self._draw is None else self._draw(self, (), False)

    def __repr__(self) -> str:
        similarity, verdict = self.report["similarity"], self.verdict
        figures = " -> ".join(f"{similarity[when] or 0:.3f}" for when in ("before", "after"))
        return f"<voxflow.Registration: {verdict['grade']}, similarity {figures}. {' '.join(verdict['reasons'])}>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_draw": None}
