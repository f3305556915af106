"""Has other programs apply voxflow's fields, and voxflow theirs. tests/interop/run starts it in an empty folder."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK as sitk
from fsl.data.image import Image as FslImage  # type: ignore[import-not-found]
from fsl.transform import flirt, fnirt, nonlinear  # type: ignore[import-not-found]
from fsl.utils.image.resample import resampleToReference  # type: ignore[import-not-found]
from oblique_pair import COARSE, MIDDLE, Array, motion, save, save_pair
from skimage.registration import optical_flow_tvl1
from skimage.transform import warp

# Of the largest difference, as a share of the warped image's range. Both sides interpolate linearly.
TOLERANCE = 1e-4
FSL_WARP_INTENT = 2006
PAIR = "--fixed fixed.nii --moving moving.nii"

# What was done, and the two images that should agree, in z, y, x order.
Comparisons = Iterator[tuple[str, Array, Array]]


def run(command: str) -> None:
    done = subprocess.run(command.split(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}\n'{command}' ended with {done.returncode}")


def load(name: str) -> Array:
    return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(name)), dtype=np.float64)


def made_by(command: str, name: str = "out.nii") -> Array:
    Path(name).unlink(missing_ok=True)
    run(command)
    return load(name)


def applied(transforms: str, image: str = "moving.nii") -> Array:
    return made_by(f"voxflow apply {transforms} {image} --reference fixed.nii --interpolation linear -o out.nii")


def converted(arguments: str, name: str = "converted.nii") -> str:
    run(f"voxflow convert {arguments} -o {name}")
    return name


def same_points_as_ants(chain: tuple[str, ...]) -> None:
    """Most of the points lie beyond the fixed grid."""
    points = MIDDLE + np.random.default_rng(1).uniform(-45, 45, (500, 3))
    np.savetxt("points.csv", np.column_stack([points, np.zeros(500)]), delimiter=",", header="x,y,z,t", comments="")
    run(f"antsApplyTransformsToPoints -d 3 -p 1 -i points.csv -o theirs.csv -t {' -t '.join(chain)}")
    run(f"voxflow points {' '.join(chain)} points.csv --from fixed --coordinates lps -o ours.csv")
    theirs, ours = (np.loadtxt(name, delimiter=",", skiprows=1)[:, :3] for name in ("theirs.csv", "ours.csv"))
    error = np.abs(theirs - ours).max()
    if not error < 1e-3 or np.abs(ours - points).max() < 1:
        sys.exit(f"ANTs moves points otherwise through {chain}: by {error:.1e} mm")
    print(f"{'ants':12}{'points, ' + chain[0]:40}{error:10.1e} mm")


def ants() -> Comparisons:
    def resampled(*transforms: str) -> Array:
        return made_by(f"antsApplyTransforms -d 3 -i moving.nii -r fixed.nii -o out.nii -t {' -t '.join(transforms)}")

    yield "reads our field", resampled("field.nii.gz"), load("warped.nii")
    yield "reads our affine .mat", resampled("affine.mat"), applied("affine.mat")
    ours = ("ours1Warp.nii.gz", "ours0GenericAffine.mat")
    yield "reads our --ants-prefix", resampled(*ours), load("warped.nii")
    back = ("[ours0GenericAffine.mat,1]", "ours1InverseWarp.nii.gz")
    same_points_as_ants(ours)
    same_points_as_ants(back)
    theirs = made_by(
        f"antsApplyTransforms -d 3 -i fixed.nii -r moving.nii -o back.nii -t {' -t '.join(back)}", "back.nii"
    )
    run(f"voxflow apply {' '.join(back)} fixed.nii --reference moving.nii --fill 0 -o out.nii")
    if (error := difference(theirs, load("out.nii"))) >= TOLERANCE:
        sys.exit(f"ANTs warps otherwise with our inverse warp: by {error:.1e}")
    print(f"{'ants':12}{'reads our inverse warp':40}{error:10.1e}")
    stage = "-m MeanSquares[fixed.nii,moving.nii,1,0] -c 8x4 -f 2x1 -s 1x0"
    register = f"antsRegistration -d 3 -t Affine[0.1] {stage} -t SyN[0.3,3,0] {stage}"
    run(f"{register} -o ants")
    chain = ("ants1Warp.nii.gz", "ants0GenericAffine.mat")
    yield "its warp and affine .mat", resampled(*chain), applied(" ".join(chain))
    same_points_as_ants(chain)
    same_points_as_ants(("[ants0GenericAffine.mat,1]", "ants1InverseWarp.nii.gz"))
    run(f"{register} -o ants --write-composite-transform 1 --float 1")
    theirs = resampled("antsComposite.h5")
    yield "its composite .h5", theirs, applied("antsComposite.h5")
    yield "its composite .h5, converted", theirs, applied(converted("antsComposite.h5"))


def elastix() -> Comparisons:
    def resampled(parameters: str) -> Array:
        return made_by(f"transformix -in moving.nii -tp {parameters} -def all -out .", "result.nii.gz")

    converted("field.nii.gz --to transformix", "ours.txt")
    yield "reads our parameter file", resampled("ours.txt"), load("warped.nii")
    # Between the field's voxels, where the order of its interpolation matters.
    save("coarse.nii", COARSE, motion(COARSE.points()) - COARSE.points())
    coarse = Path(converted("coarse.nii --to transformix", "coarse.txt")).read_text().splitlines()
    ours = Path("ours.txt").read_text().splitlines()
    Path("mixed.txt").write_text("\n".join(a if "FileName" in a else b for a, b in zip(coarse, ours, strict=True)))
    yield "interpolates our field linearly", resampled("mixed.txt"), applied("coarse.nii")
    Path("bspline.txt").write_text(
        '(Registration "MultiResolutionRegistration")\n(Transform "BSplineTransform")\n(NumberOfResolutions 1)\n'
        '(Metric "AdvancedMeanSquares")\n(Optimizer "AdaptiveStochasticGradientDescent")\n(ImageSampler "Random")\n'
        '(NewSamplesEveryIteration "true")\n(MaximumNumberOfIterations 100)\n(UseDirectionCosines "true")\n'
        '(FinalBSplineInterpolationOrder 1)\n(ResultImageFormat "nii.gz")\n(ResultImagePixelType "float")\n'
    )
    run("elastix -f fixed.nii -m moving.nii -p bspline.txt -out .")
    yield "its field", resampled("TransformParameters.0.txt"), applied("deformationField.nii.gz")


def niftyreg() -> Comparisons:
    def resampled(transform: str) -> Array:
        return made_by(f"reg_resample -ref fixed.nii -flo moving.nii -trans {transform} -inter 1 -res out.nii")

    for kind in ("displacement", "deformation"):
        yield f"reads our {kind} field", resampled(converted(f"field.nii.gz --to niftyreg-{kind}")), load("warped.nii")
    yield "reads our matrix", resampled(converted("affine.mat --to aladin", "matrix.txt")), applied("affine.mat")
    run("reg_aladin -ref fixed.nii -flo moving.nii -ln 1 -maxit 2 -aff aladin.txt -res unused.nii")
    yield "its matrix", resampled("aladin.txt"), applied(converted("aladin.txt --from aladin", "aladin.tfm"))
    run("reg_f3d -ref fixed.nii -flo moving.nii -aff aladin.txt -ln 1 -maxit 20 -cpp grid.nii -res unused.nii")
    for flag, kind in (("disp", "displacement"), ("def", "deformation")):
        run(f"reg_transform -ref fixed.nii -{flag} grid.nii dense.nii")
        yield f"its {kind} field", resampled("grid.nii"), applied("dense.nii")
    refusal = subprocess.run(["voxflow", "convert", "grid.nii", "-o", "never.nii"], capture_output=True, text=True)
    if refusal.returncode != 3 or "reg_transform" not in refusal.stderr:
        sys.exit(f"NiftyReg's control-point grid was not refused with a hint: {refusal}")


def simpleitk() -> Comparisons:
    fixed, moving = sitk.ReadImage("fixed.nii"), sitk.ReadImage("moving.nii")

    def resampled(transform: sitk.Transform) -> Array:
        return np.asarray(sitk.GetArrayFromImage(sitk.Resample(moving, fixed, transform)), dtype=np.float64)

    def field_in(name: str) -> sitk.Transform:
        return sitk.DisplacementFieldTransform(sitk.ReadImage(name, sitk.sitkVectorFloat64))

    for to, names in (("itk", ("a.nii.gz", "a.mha", "a.nrrd")), ("slicer", ("a.nii.gz", "a.nrrd"))):
        for name in names:
            ours = converted(f"field.nii.gz --to {to}", name)
            yield f"reads our {to} {name[1:]}", resampled(field_in(ours)), load("warped.nii")
    demons = sitk.DemonsRegistrationFilter()
    demons.SetNumberOfIterations(10)
    theirs = demons.Execute(fixed, sitk.Resample(moving, fixed))
    transform = sitk.DisplacementFieldTransform(sitk.Image(theirs))
    for name in ("b.nii.gz", "b.mha", "b.nrrd"):
        sitk.WriteImage(theirs, name)
        yield f"its {name[1:]}", resampled(transform), applied(name)
    # SimpleITK reads this intent, but cannot write it.
    relabelled = nibabel.load("b.nii.gz")
    relabelled.header.set_intent(1006)
    nibabel.save(relabelled, "ras.nii")
    yield "reads intent 1006 as we do", resampled(field_in("ras.nii")), applied("ras.nii")
    # The last part acts first; it shrinks, so that every point stays within the field.
    shrink = sitk.Similarity3DTransform(0.8, (0, 0, 1), 0.05, (0.5, 0, 0), (30, -50, 80))
    composite = sitk.CompositeTransform([sitk.ReadTransform("affine.mat"), transform, shrink])
    for name in ("b.h5", "b.tfm"):
        sitk.WriteTransform(composite, name)
        yield f"its composite {name[1:]} of three parts", resampled(composite), applied(name)
    sitk.WriteTransform(shrink, "linear.h5")
    yield "its linear .h5", resampled(shrink), applied("linear.h5")


def fslpy() -> Comparisons:
    """FSL's own Python library, not its programs."""
    fixed, moving = FslImage("fixed.nii"), FslImage("moving.nii")
    for kind in ("relative", "absolute"):
        name = converted(f"field.nii.gz --to fsl-{kind} --moving moving.nii")
        field = fnirt.readFnirt(name, moving, fixed, defType=kind, intent=FSL_WARP_INTENT)
        yield f"reads our {kind} warp", nonlinear.applyDeformation(moving, field).T, load("warped.nii")
        vectors = 2 * np.sin(np.moveaxis(np.indices(fixed.shape), 0, -1)[..., ::-1] / 7)
        world = nonlinear.DeformationField(
            vectors, moving, fixed, header=fixed.header, srcSpace="world", refSpace="world", defType="relative"
        )
        warp_field = fnirt.toFnirt(world)
        values = warp_field.data if kind == warp_field.deformationType else nonlinear.convertDeformationType(warp_field)
        FslImage(values, header=warp_field.header).save("fsl.nii")
        ours = applied(converted(f"fsl.nii --from fsl-{kind} --moving moving.nii"))
        yield f"its {kind} warp", nonlinear.applyDeformation(moving, world).T, ours
    matrix = flirt.readFlirt(converted(f"affine.mat --to flirt {PAIR}", "flirt.mat"))
    in_world = flirt.fromFlirt(matrix, moving, fixed, "world", "world")
    theirs = resampleToReference(moving, fixed, in_world, order=1, smooth=False)[0].T
    yield "reads our FLIRT matrix", theirs, applied("affine.mat")
    flirt.writeFlirt(flirt.toFlirt(in_world, moving, fixed, "world", "world"), "theirs.mat")
    yield "its FLIRT matrix", theirs, applied(converted(f"theirs.mat --from flirt {PAIR}", "flirt.tfm"))


def skimage() -> Comparisons:
    def resampled(image: Array, flow: Array) -> Array:
        """NaN where the flow leaves the image."""
        return np.asarray(warp(image, np.indices(flow.shape[1:]) + flow, order=1, cval=np.nan, preserve_range=True))

    def by_nibabel(name: str) -> Array:
        return np.asarray(nibabel.load(name).get_fdata())

    moving = by_nibabel("moving.nii")
    flow = np.load(converted(f"field.nii.gz --to voxels-cxyz {PAIR}", "flow.npy"))
    yield "reads our voxels-cxyz", resampled(moving, flow).T, load("warped.nii")
    flow = np.load(converted(f"field.nii.gz --to voxels-czyx {PAIR}", "flow.npy"))
    yield "reads our voxels-czyx", resampled(load("moving.nii"), flow), load("warped.nii")
    flow = by_nibabel(converted(f"field.nii.gz --to voxels-xyzc {PAIR}")).transpose(3, 0, 1, 2)
    yield "reads our voxels-xyzc", resampled(moving, flow).T, load("warped.nii")
    for order, read, axes in (("cxyz", by_nibabel, (2, 1, 0)), ("czyx", load, (0, 1, 2))):
        flow = optical_flow_tvl1(read("fixed.nii") / 1000, read("twin.nii") / 1000, num_warp=2)
        if np.abs(flow).mean() < 0.2:
            sys.exit("scikit-image found too little motion to show the order of its components")
        np.save("flow.npy", flow)
        ours = applied(converted(f"flow.npy --from voxels-{order} --fixed fixed.nii --moving twin.nii"), "twin.nii")
        yield f"its flow as voxels-{order}", resampled(read("twin.nii"), flow).transpose(axes), ours


def difference(theirs: Array, ours: Array) -> float:
    compared = np.isfinite(theirs)
    return float(np.abs(theirs - ours)[compared].max() / np.ptp(ours)) if compared.mean() > 0.7 else np.inf


def main() -> None:
    programs: list[Callable[[], Comparisons]] = [ants, elastix, niftyreg, simpleitk, fslpy, skimage]
    names = [program.__name__ for program in programs]
    chosen = sys.argv[1:] or names
    if not set(chosen) <= set(names):
        sys.exit(f"choose among {', '.join(names)}")
    save_pair()
    outputs = "-o field.nii.gz --warped warped.nii --affine-out affine.mat --ants-prefix ours"
    run(f"voxflow register fixed.nii moving.nii --preset followup {outputs}")
    unmoved = sitk.GetArrayFromImage(sitk.Resample(sitk.ReadImage("moving.nii"), sitk.ReadImage("fixed.nii")))
    print(f"Largest differences, as shares of the image's range; the limit is {TOLERANCE:.0e}.")
    print(f"{'':12}{'':40}{'to theirs':>10}{'to no motion':>14}")
    failures = 0
    for program in programs:
        for what, theirs, ours in program() if program.__name__ in chosen else ():
            error, change = difference(theirs, ours), difference(unmoved, ours)
            # Two programs would agree on a transform that does nothing, whatever their conventions.
            passed = error < TOLERANCE and change > 0.1
            failures += not passed
            verdict = "ok" if passed else "FAILED"
            print(f"{program.__name__:12}{what:40}{error:10.1e}{change:14.1e}  {verdict}", flush=True)
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main()
