"""Checks volumes that are larger than the device: a registration in blocks, and `apply` beyond 2^31 voxels.

large.py FOLDER [--voxflow PROGRAM] [--side 1024] [--max-memory 16000000000] [--apply-side 1300]

FOLDER needs about 16 bytes for each voxel of the registration. A side of 0 leaves that part out.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def write_cube(path: Path, side: int, element: str, slices: Iterable[NDArray[np.generic]]) -> None:
    with path.open("wb") as file:
        file.write(
            f"ObjectType = Image\nNDims = 3\nDimSize = {side} {side} {side}\nElementSpacing = 1 1 1\n"
            f"ElementType = {element}\nElementDataFile = LOCAL\n".encode()
        )
        for plane in slices:
            file.write(plane.tobytes())


def map_voxels(path: Path, dtype: type[np.generic], shape: tuple[int, ...]) -> NDArray[np.generic]:
    """The voxels are the end of a MetaImage file."""
    offset = path.stat().st_size - int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.memmap(path, dtype, "r", offset, shape)


def shifts_in_slice(side: int, z: int) -> tuple[Floats, Floats, float]:
    """Along x for each column, along y for each row, and along z. Zero at the faces, so nothing leaves the view."""
    wave = np.sin(2 * np.pi * np.arange(side, dtype=np.float32) / (side - 1))
    in_plane: Floats = side / 128 * wave * np.cos(wave[z])
    return in_plane, -in_plane, float(side / 128 * wave[z])


def true_field(side: int, z: int) -> Floats:
    """For one slice, as [y, x, component]."""
    along_x, along_y, along_z = shifts_in_slice(side, z)
    return np.stack(np.broadcast_arrays(along_x[None, :], along_y[:, None], along_z), axis=-1)


def texture(x: Floats, y: Floats, z: float) -> NDArray[np.int16]:
    """One slice of a sum of products of waves, six voxels long and more."""
    random = np.random.default_rng(1)
    lengths = np.geomspace(6, 200, 48)[:, None] * random.uniform(1, 2, (48, 3))
    rates, phases = 2 * np.pi / lengths, random.uniform(0, 2 * np.pi, (48, 3))
    places = (x, y, np.array([z], np.float32))
    along_x, along_y, along_z = (np.sin(rates[:, i, None] * places[i] + phases[:, i, None]) for i in range(3))
    plane: NDArray[np.int16] = (1000 * (along_y * along_z).T @ along_x).astype(np.int16)
    return plane


def check_registration(voxflow: str, folder: Path, side: int, max_memory: int) -> bool:
    steps = np.arange(side, dtype=np.float32)

    def fixed_slice(z: int) -> NDArray[np.int16]:
        along_x, along_y, along_z = shifts_in_slice(side, z)
        return texture(steps + along_x, steps + along_y, z + along_z)

    fixed, moving, field, report = (folder / name for name in ("fixed.mha", "moving.mha", "field.mha", "run.json"))
    write_cube(fixed, side, "MET_SHORT", map(fixed_slice, range(side)))
    write_cube(moving, side, "MET_SHORT", (texture(steps, steps, z) for z in range(side)))
    subprocess.run(
        [
            voxflow,
            "register",
            fixed,
            moving,
            "-o",
            field,
            "--json",
            report,
            "--max-memory",
            str(max_memory),
            "--preset",
            "motion",
        ],
        check=True,
    )
    run = json.loads(report.read_text())
    found = map_voxels(field, np.float32, (side, side, side, 3))
    error = np.mean([np.linalg.norm(found[z] - true_field(side, z), axis=-1).mean() for z in range(0, side, 7)])
    print(
        f"register {side}^3 on {run['device']['name']}: {error:.4f} voxel off, {run['folded_voxels']} folds, "
        f"{run['blocks']} blocks, {run['peak_device_bytes'] / 1e9:.2f} GB, "
        + ", ".join(f"{stage} {seconds:.0f} s" for stage, seconds in run["seconds"].items())
    )
    return bool(error <= 0.1 and run["folded_voxels"] == 0 and run["peak_device_bytes"] <= max_memory)


def check_apply(voxflow: str, folder: Path, side: int) -> bool:
    steps = np.arange(side, dtype=np.uint32)
    plane = (steps[None, :] * 7 + steps[:, None] * 13) % 251

    def numbered_slice(z: int) -> NDArray[np.uint8]:
        return np.asarray((plane + z * 29) % 251 + 1, np.uint8)

    source, target, turn, field = (folder / name for name in ("bytes.mha", "moved.mha", "turn.tfm", "coarse.mha"))
    write_cube(source, side, "MET_UCHAR", map(numbered_slice, range(side)))
    field.write_bytes(
        f"ObjectType = Image\nNDims = 3\nDimSize = 2 2 2\nElementSpacing = {side} {side} {side}\n"
        "ElementNumberOfChannels = 3\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n".encode()
        + np.tile(np.array([0, 0, 3], np.float32), 8).tobytes()
    )
    turn.write_text(
        "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\n"
        f"Parameters: -1 0 0 0 1 0 0 0 -1 {side - 1} 0 {side - 1}\nFixedParameters: 0 0 0\n"
    )
    wrong = 0
    for kind in ("linear", "label"):
        options = ["--reference", str(source), "--interpolation", kind, "--fill", "0"]
        subprocess.run([voxflow, "apply", field, turn, source, "-o", target, *options], check=True)
        moved = map_voxels(target, np.uint8, (side, side, side))
        for z in range(side):
            expected = numbered_slice(side - 4 - z)[:, ::-1] if z < side - 3 else 0
            wrong += int(np.count_nonzero(moved[z] != expected))
        print(f"apply {kind} {side}^3: {wrong} wrong voxels")
    return wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--voxflow", default="build/voxflow")
    parser.add_argument("--side", type=int, default=1024)
    parser.add_argument("--max-memory", type=int, default=16 * 10**9)
    parser.add_argument("--apply-side", type=int, default=1300)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    results = []
    if arguments.side:
        results.append(check_registration(arguments.voxflow, arguments.folder, arguments.side, arguments.max_memory))
    if arguments.apply_side:
        results.append(check_apply(arguments.voxflow, arguments.folder, arguments.apply_side))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
