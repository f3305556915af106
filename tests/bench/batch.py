"""Times one `voxflow batch` against a `voxflow register` for each pair, and checks that the fields are the same."""

import csv
import filecmp
import itertools
import tempfile
from pathlib import Path

from common import argument_parser, read_pairs, run


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", default="heart", help="its pairs are repeated until there are enough")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--device", default="0", help="one device, so that both ways have the same")
    arguments = parser.parse_args()
    pairs = list(itertools.islice(itertools.cycle(read_pairs(arguments.cases, arguments.set)), arguments.pairs))
    options = ["--preset", "motion", "--device", arguments.device, "--quiet"]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as manifest:
            rows = [(number, pair.fixed, pair.moving) for number, pair in enumerate(pairs)]
            csv.writer(manifest).writerows([("name", "fixed", "moving"), *rows])
        commands = [
            [arguments.voxflow, "register", fixed, moving, "-o", folder / f"{number}.nii", *options]
            for number, fixed, moving in rows
        ]
        run(commands[0])  # Fills the kernel cache.
        separate = [run(command) for command in commands]
        batch = run([arguments.voxflow, "batch", folder / "manifest.csv", "-o", folder, *options])
        same = sum(filecmp.cmp(folder / f"{n}.nii", folder / f"{n}/field.nii", shallow=False) for n, _, _ in rows)

    wall, cpu = sum(cost.wall for cost in separate), sum(cost.cpu for cost in separate)
    print(f"{len(pairs)} commands: {wall:.2f} s, {cpu:.2f} CPU-s")
    print(f"one batch: {batch.wall:.2f} s, {batch.cpu:.2f} CPU-s; {wall / batch.wall:.2f} times as fast")
    print(f"fields with the same bits: {same} of {len(pairs)}")
    if same != len(pairs):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
