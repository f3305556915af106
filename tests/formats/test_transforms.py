"""ITK's transform files in every command, against SimpleITK."""

import json
from pathlib import Path

import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

from program import OBLIQUE, affine, attempt, itk_image, refusal, run, texture

array = sitk.GetArrayFromImage


def image(rank=3):
    matrix = OBLIQUE if rank == 3 else affine((0.5, 0.75, 1), (10, -20, 0))
    made = itk_image(texture((9, 14, 18)[-rank:]).astype("f4"), matrix)
    sitk.WriteImage(made, "image.mha")
    return made


def spline_on(grid, order=3, size=0.4):
    spline = sitk.BSplineTransformInitializer(grid, [2, 3, 2][: grid.GetDimension()], order)
    spline.SetParameters(np.random.default_rng(order).normal(0, size, spline.GetNumberOfParameters()))
    return spline


def turn(grid):
    middle = grid.TransformContinuousIndexToPhysicalPoint(np.array(grid.GetSize()) / 2)
    return sitk.Euler3DTransform(middle, 0.1, -0.05, 0.2, (0.5, -1, 0.7))


def saved(transform, name="t.tfm"):
    sitk.WriteTransform(transform, name)
    return name


def scattered(grid, low=-0.3, high=1.3):
    shares = np.random.default_rng(0).uniform(low, high, (40, grid.GetDimension()))
    return np.array([grid.TransformContinuousIndexToPhysicalPoint(row) for row in shares * grid.GetSize()])


def by_itk(transform, points):
    return np.array([transform.TransformPoint(point) for point in points])


def moved(chain, points, side="fixed"):
    np.savetxt("points.txt", points)
    run(f"points {chain} points.txt --coordinates lps --from {side} -o moved.txt")
    return np.loadtxt("moved.txt")


def field_of(transform, grid):
    sampler = sitk.TransformToDisplacementFieldFilter()
    sampler.SetReferenceImage(grid)
    return sampler.Execute(transform)


def values(name):
    return array(sitk.ReadImage(name))


def close(found, expected, limit=1e-4):
    np.testing.assert_allclose(found, expected, rtol=0, atol=limit)


LINEAR = "Translation Scale ScaleLogarithmic Euler Similarity Affine"
ONLY_3D = "QuaternionRigid Versor VersorRigid ScaleVersor ScaleSkewVersor ComposeScaleSkewVersor"


@pytest.mark.parametrize(
    ("kind", "rank"), [(kind, rank) for rank in (2, 3) for kind in f"{LINEAR} {ONLY_3D * (rank - 2)}".split()]
)
def test_every_linear_kind_of_simpleitk(kind, rank):
    transform = sitk.Transform(rank, getattr(sitk, f"sitk{kind}"))
    if kind != "Translation":
        transform.SetFixedParameters([3, -5, 8, 0][: len(transform.GetFixedParameters())])
    start = np.array(transform.GetParameters())
    transform.SetParameters(start + np.random.default_rng(0).uniform(-0.3, 0.3, start.size))
    points = scattered(image(rank))
    close(moved(saved(transform), points), by_itk(transform, points))


@pytest.mark.parametrize(
    ("name", "order", "rank"), [("t.tfm", 3, 3), ("t.h5", 2, 3), ("t.mat", 1, 3), ("t.txt", 3, 2), ("t.h5", 2, 2)]
)
def test_b_splines_move_images_and_points_both_ways(name, order, rank):
    grid = image(rank)
    spline = spline_on(grid, order)
    run(f"apply {saved(spline, name)} image.mha --reference image.mha -o out.mha")
    close(values("out.mha").squeeze(), array(sitk.Resample(grid, grid, spline)), 2e-3)
    around, inside = scattered(grid), scattered(grid, 0.1, 0.85)
    close(moved(name, around), by_itk(spline, around))
    close(moved(name, by_itk(spline, inside), "moving"), inside)
    close(moved(f"[{name},1]", by_itk(spline, inside)), inside)


@pytest.mark.parametrize("name", ["t.tfm", "t.h5"])
def test_a_composite_of_b_splines_a_field_and_a_turn(name):
    grid = image()
    wide = sitk.ConstantPad(grid, [12] * 3, [12] * 3)
    field = sitk.DisplacementFieldTransform(field_of(spline_on(wide, 2), wide))
    whole = sitk.CompositeTransform([turn(grid), spline_on(grid), field, turn(grid), spline_on(grid, 1)])
    run(f"compose {saved(whole, name)} --reference image.mha -o field.mha")
    close(values("field.mha"), array(field_of(whole, grid)))


def test_a_domain_may_end_at_the_outer_voxels():
    grid = image()
    spline = spline_on(grid)
    parameters = spline.GetParameters()
    spline.SetTransformDomainOrigin(grid.GetOrigin())
    spline.SetTransformDomainPhysicalDimensions((np.array(grid.GetSize()) - 1) * grid.GetSpacing())
    spline.SetParameters(np.repeat([1.0, 2, 3], len(parameters) // 3))
    run(f"compose {saved(spline)} --reference image.mha -o field.mha")
    close(values("field.mha") - (1, 2, 3), 0)


@pytest.mark.parametrize("step", [1, -1])
def test_slicers_b_spline_adds_to_its_bulk_transform(step):
    grid = image()
    spline, bulk = spline_on(grid), turn(grid)
    texts = [Path(saved(part)).read_text().replace("BSpline", "BSplineDeformable") for part in (spline, bulk)]
    Path("t.tfm").write_text("".join(texts[::step]))
    points = scattered(grid, 0.1, 0.85)
    expected = by_itk(bulk, points) + by_itk(spline, points) - points
    close(moved("t.tfm", points), expected)
    Path("back.tfm").write_text(Path("t.tfm").read_text().replace("BSpline", "InverseBSpline"))
    close(moved("back.tfm", expected), points)


def test_other_commands_take_a_b_spline_as_they_take_its_field():
    grid = image()
    spline = sitk.CompositeTransform([turn(grid), spline_on(grid)])
    saved(spline)
    sitk.WriteImage(field_of(spline, grid), "field.mha")
    run("convert t.tfm --fixed image.mha -o out.mha")
    close(values("out.mha"), values("field.mha"))
    for command in ("jacobian {} -o", "strain {} --magnitude", "average {0} {0} -o"):
        run(f"{command.format('t.tfm')} ours.mha --reference image.mha")
        run(f"{command.format('field.mha')} dense.mha")
        close(values("ours.mha"), values("dense.mha"))
    for name, start in (("ours", "t.tfm"), ("dense", "field.mha")):
        run(f"register image.mha image.mha --init {start} --preset motion --warps 1 --iterations 1 -o {name}.mha")
        run(f"evaluate {start} --fixed image.mha --moving image.mha -o {name}.json")
    close(values("ours.mha"), values("dense.mha"), 1e-3)
    ours, dense = (json.loads(Path(f"{name}.json").read_text())["after"] for name in ("ours", "dense"))
    assert ours["jacobian_min"] == pytest.approx(dense["jacobian_min"], abs=1e-4)
    for command, flag in (("convert", "--fixed"), ("jacobian", "--reference"), ("invert", "--reference")):
        done = attempt(f"{command} t.tfm -o out.mha")
        assert (done.returncode, flag in done.stderr) == (2, True)


def test_the_inverse_of_a_b_spline_undoes_it_and_a_fold_is_named():
    grid = image()
    spline = spline_on(grid)
    assert not run(f"invert {saved(spline)} --reference image.mha -o back.mha")
    points = array(sitk.PhysicalPointSource(sitk.sitkVectorFloat64, *grid_arguments(grid)))[2:-2, 2:-2, 2:-2]
    back = points + values("back.mha")[2:-2, 2:-2, 2:-2]
    close(by_itk(spline, back.reshape(-1, 3)), points.reshape(-1, 3))
    assert "folds" in attempt(f"invert {saved(spline_on(grid, size=4))} --reference image.mha -o back.mha").stderr


def grid_arguments(grid):
    return grid.GetSize(), grid.GetOrigin(), grid.GetSpacing(), grid.GetDirection()


def test_a_damaged_b_spline_is_refused():
    text = Path(saved(spline_on(image()))).read_text()
    for old, new, cause in (
        ("FixedParameters: 5", "FixedParameters: 6", "parameters, not 540"),
        ("FixedParameters: 5", "FixedParameters: 3", "fewer than 4 nodes"),
        ("FixedParameters: 5", "FixedParameters:", "fixed parameters"),
        ("BSplineTransform", "ThinPlateSplineKernelTransform", "TransformToDisplacementField"),
    ):
        Path("t.tfm").write_text(text.replace(old, new))
        assert cause in refusal("compose t.tfm --reference image.mha -o out.mha")


def test_brackets_invert_a_transform_as_in_ants():
    grid = image()
    points = scattered(grid)
    saved(turn(grid), "a.mat")
    for word in ("[a.mat,1]", "[ a.mat, 1 ]", "[a.mat , 1]"):
        close(moved(word, by_itk(turn(grid), points)), points)
    for word in ("[a.mat,0]", "[a.mat]"):
        close(moved(word, points), by_itk(turn(grid), points))
    for command in (
        "convert [a.mat,1] -o",
        "register image.mha image.mha --init [ a.mat,1 ] --affine-only --affine-out",
    ):
        run(f"{command} b.tfm")
        close(by_itk(sitk.ReadTransform("b.tfm"), by_itk(turn(grid), points)), points)
    assert "would overwrite" in refusal("compose [a.mat,1] -o a.mat")
    sitk.WriteImage(field_of(turn(grid), grid), "field.mha")
    assert "voxflow invert field.mha" in refusal("compose [field.mha,1] -o out.mha")


def test_a_manifest_may_invert_its_start(monkeypatch):
    grid = image()
    saved(turn(grid), "a.mat")
    Path("pairs.csv").write_text('name,fixed,moving,init\np,image.mha,image.mha,"[a.mat,1]"\n')
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    options = "--preset motion --warps 1 --iterations 1"
    run(f"batch ../pairs.csv -o . {options}")
    run(f"register ../image.mha ../image.mha --init {saved(turn(grid).GetInverse())} -o field.nii {options}")
    close(values("p/field.nii"), values("field.nii"), 1e-3)


def test_the_files_for_ants_are_the_field_within_its_grid_and_the_alignment_beyond():
    grid = image()
    sitk.WriteImage(sitk.Resample(grid, spline_on(grid), useNearestNeighborExtrapolator=True), "moving.mha")
    start = saved(sitk.TranslationTransform(3, (0.4, -0.3, 0.5)))
    run(f"register image.mha moving.mha --init {start} --preset motion --ants-prefix p -o field.mha")
    alignment = sitk.ReadTransform("p0GenericAffine.mat")
    warps = [sitk.ReadImage(f"p1{name}.nii.gz", sitk.sitkVectorFloat64) for name in ("Warp", "InverseWarp")]
    for warp in warps:
        close(np.hstack(grid_arguments(warp)), np.hstack(grid_arguments(grid)))
        assert np.abs(array(warp)[0]).max() > 0.1
    there, back = map(sitk.DisplacementFieldTransform, warps)
    there, back = sitk.CompositeTransform([alignment, there]), sitk.CompositeTransform([back, alignment.GetInverse()])
    close(array(field_of(there, grid)), values("field.mha"))
    inside = scattered(grid, 0.2, 0.75)
    close(by_itk(back, by_itk(there, inside)), inside, 0.05)
    wide = sitk.ConstantPad(grid, [3] * 3, [3] * 3)
    sitk.WriteImage(wide, "wide.mha")
    for chain, expected in (
        ("p1Warp.nii.gz p0GenericAffine.mat", there),
        ("[p0GenericAffine.mat,1] p1InverseWarp.nii.gz", back),
    ):
        close(moved(chain, scattered(grid)), by_itk(expected, scattered(grid)))
        far = scattered(grid, 1.3, 2)
        close(moved(chain, by_itk(expected, far), "moving"), far)
        run(f"compose {chain} --reference wide.mha -o out.mha")
        close(values("out.mha"), array(field_of(expected, wide)))


def test_written_fields_say_that_they_hold_vectors():
    image()
    run("register image.mha image.mha --preset motion --warps 1 -o field.mha --inverse inverse.mha")
    run("compose field.mha inverse.mha -o composed.mha")
    for name in ("field", "inverse", "composed"):
        assert b"voxflow_quantity = vector-lps\n" in Path(f"{name}.mha").read_bytes()


def test_an_alignment_alone_needs_no_field():
    image()
    start = f"register image.mha image.mha --init {saved(sitk.TranslationTransform(3, (1, 0, 0)))}"
    run(f"{start} --affine-only --ants-prefix p --report r.html")
    assert sorted(map(str, Path().iterdir())) == ["image.mha", "p0GenericAffine.mat", "r.html", "t.tfm"]
    Path("p1Warp.nii.gz").touch()
    assert "from an earlier run" in run(f"{start} --affine-only --ants-prefix p")
    assert attempt(f"{start} --affine-only").returncode == attempt(f"{start} --affine-out a.mat").returncode == 2


def test_apply_without_a_transform_resamples():
    grid = image()
    other = sitk.Resample(
        grid,
        [7, 9, 20],
        outputOrigin=grid.GetOrigin(),
        outputDirection=grid.GetDirection(),
        outputSpacing=(1.1, 0.9, 0.7),
    )
    sitk.WriteImage(other, "other.mha")
    run("apply image.mha --reference other.mha -o out.mha")
    close(values("out.mha"), array(other), 2e-3)
    sitk.WriteImage(field_of(turn(grid), grid), "field.mha")
    for forgotten in ("field.mha", saved(turn(grid))):
        assert attempt(f"apply {forgotten} -o out.mha").returncode == 2


def test_a_sheared_image_is_its_own_upright_reference():
    sheared = affine((1, 1, 2), direction=np.array([[1, 0, 0], [0, 1, 0.3], [0, 0, 1]]))
    indices = np.indices((8, 12, 6))
    heights = np.tensordot(sheared[1, :3], indices, 1).astype("f4")
    nrrd.write("in.nrrd", heights, {"space": "LPS", "space directions": sheared[:3, :3].T, "space origin": [0, 0, 0]})
    run("apply in.nrrd --fill nan -o out.mha")
    out = sitk.ReadImage("out.mha")
    axes = np.reshape(out.GetDirection(), (3, 3))
    close(axes @ axes.T, np.eye(3))
    middle = [side // 2 for side in out.GetSize()]
    assert out[middle] == pytest.approx(out.TransformIndexToPhysicalPoint(middle)[1], abs=1e-3)
