"""Measures voxflow on a GPU, beside FireANTs and cuCIM. Needs the sets lung and brain, as NIfTI."""

import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import Pair, argument_parser, first_run_seconds, json_from, median_cost, read_pairs, run
from gpu_peers import PEERS
from scipy import ndimage


def load(path: Path) -> Any:
    return nibabel.load(path)


def resampled(source: Path, side: int, target: Path) -> Path:
    """The same field of view on side³ voxels."""
    image = load(source)
    voxels = ndimage.zoom(image.get_fdata(dtype=np.float32), side / np.array(image.shape), order=1)
    steps = (np.array(image.shape) - 1) / (side - 1)
    nibabel.save(nibabel.Nifti1Image(voxels, image.affine @ np.diag([*steps, 1])), target)
    return target


def cropped(source: Path, target: Path) -> Path:
    """To its content and a margin of eight voxels."""
    image = load(source)
    (box,) = ndimage.find_objects((np.asarray(image.dataobj) != 0).astype(np.int32))
    nibabel.save(image.slicer[tuple(slice(max(side.start - 8, 0), side.stop + 8) for side in box)], target)
    return target


def unit_range(path: Path) -> Any:
    voxels = np.ascontiguousarray(load(path).get_fdata(dtype=np.float32).T)
    return (voxels - voxels.min()) / np.ptp(voxels)


class Benchmark:
    def __init__(self, voxflow: str, scratch: Path) -> None:
        self.voxflow, self.scratch = voxflow, scratch
        self.field = scratch / "field.nii"

    def command(self, fixed: Path, moving: Path, *options: str | Path) -> list[str | Path]:
        return [self.voxflow, "register", fixed, moving, "-o", self.field, "--quiet", *options]

    def stage_ms(self, fixed: Path, moving: Path, *options: str) -> dict[str, float]:
        """The medians of five commands."""
        report, runs = self.scratch / "run.json", []
        for _ in range(5):
            run(self.command(fixed, moving, "--device", "gpu", "--json", report, *options))
            runs.append(json.loads(report.read_text())["seconds"])
        return {stage: 1e3 * statistics.median(each[stage] for each in runs) for stage in runs[0]}

    def synthetic(self, *options: str) -> None:
        result = json_from([self.voxflow, "bench", "--json", "--device", "gpu", *options])
        bandwidth = result["profile"]["copy_bytes_per_second"]
        print(
            f"bench {' '.join(options)} on {result['device']['name']}, copy {bandwidth / 1e12:.2f} TB/s: "
            f"solve {1e3 * result['seconds']['solve']:.1f} ms, "
            f"{1e3 * result['voxel_iterations_per_second'] / bandwidth:.1f} G voxel-iterations/s for each TB/s, "
            f"{result['peak_device_bytes'] / np.prod(result['size']):.1f} bytes a voxel"
        )

    def real_cube(self, pair: Pair) -> None:
        fixed = resampled(pair.fixed, 256, self.scratch / "fixed.nii")
        moving = resampled(pair.moving, 256, self.scratch / "moving.nii")
        every_voxel = ("--undo-upsampling", "false")
        motion = (*every_voxel, "--preset", "motion")
        for options in ((), every_voxel, motion, (*motion, "--tile", "8x8x8")):
            stages = self.stage_ms(fixed, moving, *options)
            times = ", ".join(f"{stage} {stages[stage]:.1f} ms" for stage in ("affine", "solve"))
            print(f"{pair.name} at 256^3 {' '.join(options)}: {times}")

    def against_cpu(self, pair: Pair) -> None:
        fields = []
        for device in ("gpu", "cpu"):
            run(self.command(pair.fixed, pair.moving, "--device", device))
            fields.append(np.asarray(load(self.field).dataobj).copy())
        voxels = np.linalg.norm(fields[0] - fields[1], axis=-1).mean() / min(load(pair.fixed).header.get_zooms())
        print(f"{pair.name}: the GPU's field is {voxels:.4f} voxel (mean) from the CPU's")

    def against_peers(self, pair: Pair) -> None:
        whole = median_cost(self.command(pair.fixed, pair.moving, "--preset", "subjects")).wall
        stages = self.stage_ms(pair.fixed, pair.moving, "--preset", "subjects")
        print(
            f"{pair.name}: whole command {whole:.2f} s;",
            ", ".join(f"{name} {ms:.0f} ms" for name, ms in stages.items()),
        )
        fixed, moving = (
            cropped(pair.fixed, self.scratch / "fixed.nii"),
            cropped(pair.moving, self.scratch / "moving.nii"),
        )
        ours = self.stage_ms(fixed, moving, "--preset", "subjects")["solve"]
        print(f"  cropped to {load(fixed).shape}, deformable part: voxflow {ours:.1f} ms")
        aligned = self.scratch / "aligned.nii"
        run(self.command(fixed, moving, "--preset", "subjects", "--affine-only", "--warped", aligned))
        for name, peer in PEERS.items():
            theirs = 1e3 * peer(unit_range(fixed), unit_range(aligned))
            print(f"  {name} {theirs:.0f} ms, {theirs / ours:.0f}x")


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    lungs, brains = read_pairs(arguments.cases, "lung"), read_pairs(arguments.cases, "brain")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.voxflow, Path(scratch))
        extra = first_run_seconds(benchmark.command(lungs[0].fixed, lungs[0].moving))
        print(f"first run on an empty kernel cache: {extra:.1f} s more")
        for options in ((), ("--tile", "8x8x8"), ("--size", "560", "--repeats", "3")):
            benchmark.synthetic(*options)
        benchmark.real_cube(lungs[0])
        for pair in lungs:
            benchmark.against_cpu(pair)
        for pair in brains:
            benchmark.against_peers(pair)


if __name__ == "__main__":
    main()
