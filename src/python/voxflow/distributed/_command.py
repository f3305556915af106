"""The command voxflow-distributed."""

from __future__ import annotations

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn, get_args

from .. import _core
from .._calls import VoxflowWarning
from .._core import DataError, DeviceError, UsageError
from .._transforms import Interpolation
from ._applying import apply
from ._clusters import Cluster, local_cluster, slurm_cluster
from ._points import warp_points
from ._registering import register

_NAME = "voxflow-distributed"
_EXIT_CODES = {UsageError: 2, DataError: 3, DeviceError: 4}
_POOR_VERDICT = 5
_VOLUME = "OME-Zarr, Zarr, N5, or HDF5 as FILE or FILE/DATASET"
_FIELD = "the folder that register wrote, or the field within it"
_CLUSTER_OPTIONS = {
    "scheduler": (),
    "slurm": ("workers", "memory", "cores", "gpus", "walltime", "account", "interface"),
    "local": ("workers", "memory", "device", "threads"),
}


def _spacing(text: str) -> tuple[float, ...]:
    """In the program's order, which is the reverse of an array's."""
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not three numbers, separated by commas") from None
    return z, y, x


def _add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress; warnings and a poor verdict remain")
    group = parser.add_argument_group("cluster", "By default, one worker starts for each GPU of this machine.")
    where = group.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="uses a Dask cluster that is running")
    where.add_argument("--slurm", metavar="QUEUE", help="submits a job for each worker to this partition")
    add = group.add_argument
    add("--workers", type=int, metavar="N", help="the number of workers; on Slurm, 1 by default")
    add("--memory", metavar="SIZE", help="each worker's limit, such as 16G; on Slurm, 32G by default")
    add("--device", help="on this machine: gpu, cpu, a number from 'voxflow devices', or part of a name")
    add("--threads", type=int, metavar="N", help="on this machine: the tasks that a worker runs at once")
    add("--cores", type=int, metavar="N", help="on Slurm: each job's cores; 8 by default")
    add("--no-gpu", dest="gpus", action="store_false", help="on Slurm: asks for no GPU")
    add("--walltime", metavar="TIME", help="on Slurm: each job's time, after which another follows; 04:00:00")
    add("--account", metavar="NAME", help="on Slurm: the account to charge")
    add("--interface", metavar="NAME", help="on Slurm: the network to listen on, such as ib0")


def _add_volume_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--time", type=int, metavar="N", help="the time point, from 0")
    add("--spacing", type=_spacing, metavar="X,Y,Z", help="the voxel size, for volumes that state none")
    add("--unit", help="the unit of a spacing that has none, such as micrometer")
    add("--block", type=int, metavar="N", help="the side of a block; by default as large as a worker holds")


def _add_register(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fixed", help=_VOLUME)
    add("moving", help="likewise")
    add("-o", "--output", required=True, metavar="FOLDER", help="gets field.ome.zarr and report.json")
    add("--warped", action="store_true", help="also writes all moving channels on the fixed grid, as warped.ome.zarr")
    add("--preset", metavar="NAME", help="as for 'voxflow register'; auto by default")
    add("--require", choices=["good", "doubtful"], help="a worse verdict exits with 5, after writing")
    add("--channel", help="the channel to compare, by its name or its number from 0")
    _add_volume_options(parser)
    add("--moving-channel", metavar="CHANNEL", help="if it differs from --channel")
    add("--moving-time", type=int, metavar="N", help="if it differs from --time")
    add("--moving-spacing", type=_spacing, metavar="X,Y,Z", help="if it differs from --spacing")
    add("--missing", type=float, metavar="VALUE", help="a value that stands for no data")
    add("--finest-level", type=int, metavar="N", help="the last level to solve; each above 0 takes an eighth as long")
    add("--make-pyramid", dest="stored_pyramid", action="store_false", help="ignores the stored coarser levels")
    add("--empty-below", type=float, metavar="SHARE", help="skips blocks that span less of the range; 0.01 by default")
    solver = parser.add_argument_group("solver options", "They override the preset.")
    for name, text in _core.option_help().items():
        solver.add_argument("--" + name.replace("_", "-"), metavar="VALUE", help=text.replace("%", "%%"))


def _add_apply(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("field", help=_FIELD)
    add("image", help=f"in the moving volume's space: {_VOLUME}")
    add("-o", "--output", required=True, metavar="FOLDER", help="the OME-Zarr to write")
    add("--interpolation", choices=get_args(Interpolation), help="by default label for a label map, or else linear")
    add("--fill", type=float, metavar="VALUE", help="the value outside the image; 0 by default")
    _add_volume_options(parser)


def _add_points(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("field", help=_FIELD)
    add("points", help="a table, as for 'voxflow points'")
    add("-o", "--output", required=True, metavar="FILE", help="the table to write")
    add("--from", dest="from_", required=True, choices=["fixed", "moving"], help="the volume in which the points lie")
    add("--coordinates", required=True, choices=["physical", "voxel"], help="in the field's unit, or indices from 0")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        _NAME, description="Registers volumes that are larger than memory. Run a command again to resume it."
    )
    parser.add_argument("--version", action="version", version=f"{_NAME} {_core.version}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, text, add_own in [
        ("register", "find the field that takes fixed points to moving points", _add_register),
        ("apply", "bring the channels of a volume to the fixed grid", _add_apply),
        ("points", "move points from one volume to the other", _add_points),
    ]:
        # What is not given is left out, so that the functions' own defaults hold.
        command = commands.add_parser(name, help=text, argument_default=argparse.SUPPRESS, allow_abbrev=False)
        add_own(command)
        _add_cluster(command)
    return parser


def _take_cluster(given: dict[str, Any]) -> Cluster:
    kind = next((kind for kind in ("scheduler", "slurm") if kind in given), "local")
    options = {name: given.pop(name) for name in _CLUSTER_OPTIONS[kind] if name in given}
    if stray := given.keys() & {name for names in _CLUSTER_OPTIONS.values() for name in names}:
        flag = "--" + min(stray).replace("gpus", "no-gpu")
        raise UsageError(f"{flag} does not go with " + ("a local cluster" if kind == "local" else f"--{kind}"))
    if kind == "scheduler":
        return str(given.pop(kind))
    return slurm_cluster(given.pop(kind), **options) if kind == "slurm" else local_cluster(**options)


def _run(given: dict[str, Any]) -> int:
    command, is_quiet = given.pop("command"), given.pop("quiet", False)
    shared: dict[str, Any] = {"cluster": _take_cluster(given), "progress": not is_quiet}
    if command != "register":
        (apply if command == "apply" else warp_points)(**given, **shared)
        return 0
    allowed = {"good": ["good"], "doubtful": ["good", "doubtful"], None: None}[given.pop("require", None)]
    warnings.filterwarnings("ignore", "the registration's verdict")
    verdict = register(**given, **shared)["verdict"]
    if verdict["grade"] != "good" or not is_quiet:
        print(f"Verdict: {verdict['grade']}.", *verdict["reasons"], sep="\n  ", file=sys.stderr)
    return _POOR_VERDICT if allowed and verdict["grade"] not in allowed else 0


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    given = vars(_parser().parse_args(arguments))
    warnings.simplefilter("always", VoxflowWarning)
    warnings.formatwarning = lambda message, *_, **__: f"{_NAME}: warning: {message}\n"
    # Either signal closes the cluster, so that no job is left in a queue.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(_run(given))
    except (UsageError, DataError, DeviceError) as error:
        print(f"{_NAME}: error: {error}", file=sys.stderr)
        sys.exit(_EXIT_CODES[type(error)])
    except KeyboardInterrupt:
        print(f"\n{_NAME}: stopped; the same command goes on from here", file=sys.stderr)
        sys.exit(130)
