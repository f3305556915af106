"""Compares `--preset subjects` with the GPU peers, in time and in Dice, on brain pairs cropped to their content.

The table of cases needs the set brain, as NIfTI, with label maps in the columns fixed_truth and moving_truth.
Every peer starts from voxflow's alignment, and `voxflow evaluate` scores every field.
"""

import contextlib
import importlib.metadata
import importlib.util
import io
import logging
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import Registration, argument_parser, json_from, median_registration, names_from, positive, read_rows, run
from gpu_peers import PEERS, Method, Shifts, Voxels
from scipy import ndimage

LINE = "{:14} {:14} {:>13} {:>6} {:>6} {:>8} {:>9}"


@dataclass(frozen=True)
class Case:
    """A cropped pair, and what is made of it, in one folder."""

    name: str
    folder: Path

    def image(self, name: str) -> Path:
        return self.folder / f"{name}.nii"

    @property
    def alignment(self) -> Path:
        return self.folder / "alignment.mat"


def load(path: Path) -> Any:
    return nibabel.load(path)


def cropped(row: dict[str, str], source: Path, folder: Path) -> Case:
    """Each volume and its labels, to the volume's content and a margin of eight voxels."""
    folder.mkdir()
    case = Case(row["case"], folder)
    for side in ("fixed", "moving"):
        image, labels = load(source / row[side]), load(source / row[f"{side}_truth"])
        if labels.shape != image.shape:
            raise SystemExit(f"{row[f'{side}_truth']}: the labels must lie on the grid of {row[side]}")
        (content,) = ndimage.find_objects((np.asarray(image.dataobj) != 0).astype(np.uint8))
        box = tuple(slice(max(axis.start - 8, 0), axis.stop + 8) for axis in content)
        nibabel.save(image.slicer[box], case.image(side))
        nibabel.save(labels.slicer[box], case.image(f"{side}_labels"))
    return case


def unit_range(path: Path) -> Voxels:
    voxels = np.ascontiguousarray(load(path).get_fdata(dtype=np.float32).T)
    return (voxels - voxels.min()) / np.ptp(voxels)


def save_field(shifts: Shifts, reference: Path, target: Path) -> None:
    """As ITK stores one: in LPS millimetres."""
    affine = load(reference).affine
    zyx_to_lps = (np.diag([-1, -1, 1]) @ affine[:3, 2::-1]).astype(np.float32)
    vectors = (shifts.astype(np.float32).reshape(-1, 3) @ zyx_to_lps.T).reshape(shifts.shape)
    field = nibabel.Nifti1Image(vectors.transpose(2, 1, 0, 3)[:, :, :, np.newaxis], affine)
    field.header.set_intent("vector")
    field.header.set_xyzt_units("mm")
    nibabel.save(field, target)


def run_peer(method: Method, case: Case, on_gpu: bool, runs: int = 1, field: Path | None = None) -> float:
    """In the peer's own process. Returns the seconds of the fastest run."""
    fixed, moving = unit_range(case.image("fixed")), unit_range(case.image("aligned"))
    # The peers' remarks would break up the table.
    logging.disable(logging.WARNING)
    with contextlib.redirect_stdout(io.StringIO()):
        seconds, shifts = min((method(fixed, moving, on_gpu) for _ in range(runs)), key=lambda result: result[0])
    if field:
        save_field(shifts, case.image("fixed"), field)
    return seconds


class Comparison:
    def __init__(self, voxflow: str, device: str, repeats: int) -> None:
        self.voxflow, self.device, self.repeats = voxflow, device, repeats
        self.ours: dict[Case, Registration] = {}

    def command(self, *words: str | Path) -> list[str | Path]:
        return [self.voxflow, *words, "--device", self.device]

    def scores(self, case: Case, *chain: Path) -> tuple[str, str]:
        """The Dice, and the share of the labelled voxels that fold."""
        labels = ("--fixed-labels", case.image("fixed_labels"), "--moving-labels", case.image("moving_labels"))
        after = json_from(self.command("evaluate", *chain, *labels, "--format", "json"))["after"]
        return f"{after['dice']:.3f}", f"{after['folded_percent']:.3f}" if "folded_percent" in after else ""

    def add_voxflow(self, case: Case) -> None:
        fixed, moving, field = case.image("fixed"), case.image("moving"), case.image("voxflow")
        register = self.command("register", fixed, moving, "-o", field, "--preset", "subjects", "--quiet")
        run([*register, "--affine-out", case.alignment])
        ours = self.ours[case] = median_registration(register, self.repeats)
        times = (f"{ours.ms['solve']:.1f}", "1x")
        print(LINE.format(case.name, "voxflow", *times, *self.scores(case, field), f"{ours.cost.wall:.2f}"), flush=True)
        onto_fixed = ("--reference", fixed, "--type", "float32")
        run(self.command("apply", case.alignment, moving, "-o", case.image("aligned"), *onto_fixed))
        print(LINE.format(case.name, "alignment only", "", "", *self.scores(case, case.alignment), ""), flush=True)

    def add_peer(self, name: str, process: ProcessPoolExecutor, case: Case) -> None:
        peer, field = PEERS[name], case.image(name)
        ms = 1e3 * process.submit(run_peer, peer.method, case, self.device == "gpu", peer.runs, field).result()
        times = (f"{ms:.1f}", f"{ms / self.ours[case].ms['solve']:.1f}x")
        print(LINE.format(case.name, name, *times, *self.scores(case, field, case.alignment), ""), flush=True)

    def add_peers(self, names: list[str]) -> bool:
        """Whether all ran. Each has a process of its own; they warm up side by side, and are timed one at a time."""
        all_ran = True
        with contextlib.ExitStack() as stack:
            spawn = multiprocessing.get_context("spawn")
            processes = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in names}
            warm_ups = {
                (name, case): process.submit(run_peer, PEERS[name].warm_up, case, self.device == "gpu")
                for name, process in processes.items()
                for case in self.ours
            }
            wait(warm_ups.values())
            for (name, case), warm_up in warm_ups.items():
                try:
                    warm_up.result()
                    self.add_peer(name, processes[name], case)
                except Exception as error:
                    print(f"{case.name:14} {name:14} fails: {error!r}", flush=True)
                    all_ran = False
        return all_ran

    def describe(self, names: list[str]) -> None:
        for case, ours in self.ours.items():
            size = "x".join(str(side) for side in load(case.image("fixed")).shape)
            print(
                f"{case.name}: {size} voxels on {ours.report['device']['name']}, aligned in {ours.ms['affine']:.1f} ms"
            )
        for package in sorted({PEERS[name].package for name in names}):
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                unfused = package == "fireants" and not importlib.util.find_spec("fireants_fused_ops")
                print(f"{package} {importlib.metadata.version(package)}{', without its fused operations' * unfused}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peers", type=names_from(PEERS), default=list(PEERS), help=f"some of {','.join(PEERS)}")
    parser.add_argument("--pairs", type=positive, default=1, help="how many of the set")
    parser.add_argument("--repeats", type=positive, default=3, help="runs of voxflow, of which the median counts")
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu", help="of voxflow and of the peers")
    arguments = parser.parse_args()
    rows = read_rows(arguments.cases, "brain", ("fixed_truth", "moving_truth"))[: arguments.pairs]
    comparison = Comparison(arguments.voxflow, arguments.device, arguments.repeats)
    print(LINE.format("pair", "tool", "deformable ms", "ratio", "Dice", "folded %", "command s"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        # Before any peer holds the GPU open, which would spare the command a part of the driver's start.
        for number, row in enumerate(rows):
            comparison.add_voxflow(cropped(row, arguments.cases.resolve().parent, Path(scratch, str(number))))
        all_ran = comparison.add_peers(arguments.peers)
        comparison.describe(arguments.peers)
    if not all_ran:
        raise SystemExit("a peer failed")


if __name__ == "__main__":
    main()
