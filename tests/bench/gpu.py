"""Measures voxflow's solver on a GPU. Some rows need the sets lung and brain, as NIfTI."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from common import (
    argument_parser,
    first_run_seconds,
    json_from,
    median_registration,
    names_from,
    positive,
    read_pairs,
    run,
)
from scipy import ndimage

NAMED_PRESETS = ("motion", "sliding", "followup", "subjects", "multimodal", "classic")
TILES = ("--tile", "8x8x8")
EVERY_VOXEL = ("--undo-upsampling", "false")


def load(path: Path) -> Any:
    return nibabel.load(path)


def resampled(source: Path, side: int, target: Path) -> Path:
    """The same field of view on side³ voxels."""
    image = load(source)
    voxels = ndimage.zoom(image.get_fdata(dtype=np.float32), side / np.array(image.shape), order=1)
    steps = (np.array(image.shape) - 1) / (side - 1)
    nibabel.save(nibabel.Nifti1Image(voxels, image.affine @ np.diag([*steps, 1])), target)
    return target


class Benchmark:
    def __init__(self, voxflow: str, cases: Path, repeats: int, scratch: Path) -> None:
        self.voxflow, self.cases, self.repeats, self.scratch = voxflow, cases, repeats, scratch
        self.field = scratch / "field.nii"

    @cached_property
    def lung_cubes(self) -> tuple[Path, Path]:
        pair = read_pairs(self.cases, "lung")[0]
        fixed, moving = self.scratch / "fixed.nii", self.scratch / "moving.nii"
        return resampled(pair.fixed, 256, fixed), resampled(pair.moving, 256, moving)

    def command(self, fixed: Path, moving: Path, *options: str, device: str = "gpu") -> list[str | Path]:
        return [self.voxflow, "register", fixed, moving, "-o", self.field, "--quiet", "--device", device, *options]

    def synthetic(self, *options: str) -> None:
        result = json_from(
            [self.voxflow, "bench", "--json", "--device", "gpu", "--repeats", str(self.repeats), *options]
        )
        bandwidth, seconds = result["profile"]["copy_bytes_per_second"], result["seconds"]
        print(
            f"bench {' '.join(options)} on {result['device']['name']}, copy {bandwidth / 1e12:.2f} TB/s: "
            f"affine {1e3 * seconds['affine']:.1f} ms, solve {1e3 * seconds['solve']:.1f} ms, "
            f"{1e3 * result['voxel_iterations_per_second'] / bandwidth:.1f} G voxel-iterations/s for each TB/s, "
            f"{result['peak_device_bytes'] / np.prod(result['size']):.1f} bytes a voxel",
            flush=True,
        )

    def real(self, name: str, fixed: Path, moving: Path, *options: str) -> None:
        words = self.command(fixed, moving, *options)
        run(words)
        result = median_registration(words, self.repeats)
        ms = result.ms
        print(
            f"{name} {' '.join(options)}: affine {ms['affine']:.1f} ms, solve {ms['solve']:.1f} ms, "
            f"both {ms['affine'] + ms['solve']:.1f} ms, total {ms['total']:.0f} ms, "
            f"{result.report['peak_device_bytes'] / np.prod(load(fixed).shape):.1f} bytes a voxel",
            flush=True,
        )

    def first_run(self) -> None:
        pair = read_pairs(self.cases, "lung")[0]
        extra = first_run_seconds(self.command(pair.fixed, pair.moving))
        print(f"first run on an empty kernel cache: {extra:.1f} s more", flush=True)

    def lung(self, preset: str, *variants: tuple[str, ...]) -> None:
        for options in variants:
            self.real("lung at 256^3", *self.lung_cubes, "--preset", preset, *options)

    def brain(self) -> None:
        pair = read_pairs(self.cases, "brain")[0]
        self.real(pair.name, pair.fixed, pair.moving, "--preset", "auto")

    def against_cpu(self) -> None:
        for pair in read_pairs(self.cases, "lung"):
            fields = []
            for device in ("gpu", "cpu"):
                run(self.command(pair.fixed, pair.moving, device=device))
                fields.append(np.asarray(load(self.field).dataobj).copy())
            voxels = np.linalg.norm(fields[0] - fields[1], axis=-1).mean() / min(load(pair.fixed).header.get_zooms())
            print(f"{pair.name}: the GPU's field is {voxels:.4f} voxel (mean) from the CPU's", flush=True)


def preset_row(preset: str) -> Callable[[Benchmark], None]:
    return lambda benchmark: benchmark.synthetic("--preset", preset)


ROWS: dict[str, Callable[[Benchmark], None]] = {
    **{preset: preset_row(preset) for preset in NAMED_PRESETS},
    "tiles": lambda benchmark: benchmark.synthetic("--preset", "motion", *TILES),
    "lung": lambda benchmark: benchmark.lung("auto", (), EVERY_VOXEL),
    "brain": Benchmark.brain,
    "lung-motion": lambda benchmark: benchmark.lung("motion", EVERY_VOXEL, (*EVERY_VOXEL, *TILES)),
    "large": lambda benchmark: benchmark.synthetic("--size", "560"),
    "first-run": Benchmark.first_run,
    "against-cpu": Benchmark.against_cpu,
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=names_from(ROWS), default=list(ROWS), help=f"some of {','.join(ROWS)}")
    parser.add_argument("--repeats", type=positive, default=5, help="runs, of which the median counts")
    arguments = parser.parse_args()
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.voxflow, arguments.cases, arguments.repeats, Path(scratch))
        for row in arguments.rows:
            try:
                ROWS[row](benchmark)
            except (subprocess.CalledProcessError, OSError) as error:
                print(f"{row}: {error}", flush=True)
                failed.append(row)
    if failed:
        raise SystemExit(f"these rows failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
