"""Times whole commands on the CPU, voxflow beside its peers, each with everyday settings."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import SimpleITK as sitk
from common import Pair, Words, argument_parser, first_run_seconds, median_cost, names_from, positive, read_pairs, run

PYTHON_PEERS = Path(__file__).with_name("python_peers.py")
PRESETS = ("motion", "auto")


def elastix(fixed: Path, moving: Path, field: Path) -> list[Words]:
    """B-splines with mutual information, as its manual suggests for a start."""
    settings = {
        "Registration": '"MultiResolutionRegistration"',
        "Transform": '"BSplineTransform"',
        "FinalGridSpacingInPhysicalUnits": 16,
        "Metric": '"AdvancedMattesMutualInformation"',
        "Optimizer": '"AdaptiveStochasticGradientDescent"',
        "FixedImagePyramid": '"FixedSmoothingImagePyramid"',
        "MovingImagePyramid": '"MovingSmoothingImagePyramid"',
        "Interpolator": '"LinearInterpolator"',
        "ImageSampler": '"RandomCoordinate"',
        "NewSamplesEveryIteration": '"true"',
        "NumberOfSpatialSamples": 2048,
        "NumberOfResolutions": 4,
        "MaximumNumberOfIterations": 500,
        "WriteResultImage": '"false"',
    }
    folder = fixed.parent
    (folder / "elastix.txt").write_text("".join(f"({key} {value})\n" for key, value in settings.items()))
    return [
        ["elastix", "-f", fixed, "-m", moving, "-p", folder / "elastix.txt", "-out", folder],
        ["transformix", "-def", "all", "-tp", folder / "TransformParameters.0.txt", "-out", folder],
    ]


def niftyreg(fixed: Path, moving: Path, field: Path) -> list[Words]:
    spline, warped = fixed.with_name("spline.nii"), fixed.with_name("warped.nii")
    return [
        ["reg_f3d", "-ref", fixed, "-flo", moving, "-cpp", spline, "-res", warped, "-voff"],
        ["reg_transform", "-ref", fixed, "-disp", spline, field],
    ]


Peer = Callable[[Path, Path, Path], list[Words]]


def python_peer(name: str) -> Peer:
    return lambda fixed, moving, field: [[sys.executable, PYTHON_PEERS, name, fixed, moving, field]]


PEERS: dict[str, Peer] = {
    "elastix": elastix,
    "NiftyReg": niftyreg,
    "scikit-image": python_peer("scikit-image"),
    "greedy": python_peer("greedy"),
}


def peer_seconds(peer: Peer, pair: Pair) -> float:
    """The peer gets plain float files, which costs it nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        fixed, moving = Path(scratch, "fixed.nii"), Path(scratch, "moving.nii")
        for source, copy in ((pair.fixed, fixed), (pair.moving, moving)):
            sitk.WriteImage(sitk.ReadImage(str(source), sitk.sitkFloat32), str(copy))
        return sum(run(words).cpu for words in peer(fixed, moving, Path(scratch, "field.nii")))


def compared(peer: Peer, pairs: list[Pair], ours: list[float]) -> str:
    try:
        theirs = statistics.mean(peer_seconds(peer, pair) for pair in pairs)
    except FileNotFoundError:
        return "not installed"
    except subprocess.CalledProcessError:
        return "stops with an error"
    ratios = (f"{theirs / seconds:.1f}x {preset}" for preset, seconds in zip(PRESETS, ours, strict=True))
    return f"{theirs:7.2f}  {', '.join(ratios)}"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", default="lung,heart", help="separated by commas")
    parser.add_argument("--pairs", type=positive, default=1, help="how many of each set")
    parser.add_argument("--peers", type=names_from(PEERS), default=list(PEERS), help=f"some of {','.join(PEERS)}")
    parser.add_argument("--repeats", type=positive, default=5, help="runs of voxflow, of which the median counts")
    parser.add_argument("--no-first-run", action="store_true", help="leaves out the run on an empty kernel cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:

        def voxflow(pair: Pair, preset: str) -> Words:
            files = (pair.fixed, pair.moving, "-o", Path(scratch, "field.nii"))
            return [arguments.voxflow, "register", *files, "--preset", preset, "--device", "cpu", "--quiet"]

        for group in arguments.sets.split(","):
            pairs = read_pairs(arguments.cases, group)[: arguments.pairs]
            print(f"{group}: CPU seconds for one pair", flush=True)
            ours = []
            for preset in PRESETS:
                ours.append(
                    statistics.mean(median_cost(voxflow(pair, preset), arguments.repeats).cpu for pair in pairs)
                )
                print(f"  {'voxflow ' + preset:16}{ours[-1]:7.2f}", flush=True)
            for name in arguments.peers:
                print(f"  {name:16}{compared(PEERS[name], pairs, ours)}", flush=True)
        if not arguments.no_first_run:
            print(f"first run on an empty kernel cache: {first_run_seconds(voxflow(pairs[0], 'motion')):.1f} s more")


if __name__ == "__main__":
    main()
