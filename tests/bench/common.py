"""What the CPU and the GPU benchmark share."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Pair:
    group: str
    name: str
    fixed: Path
    moving: Path


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Registration:
    """The medians of several runs, and what the last one wrote with --json."""

    cost: Cost
    ms: dict[str, float]
    report: Any


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    """The type of an option that picks some of these, separated by commas."""

    def parse(text: str) -> list[str]:
        names = [name.strip() for name in text.split(",") if name.strip()]
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"'{unknown[0]}' is none of {', '.join(known)}")
        return names

    return parse


def positive(text: str) -> int:
    """The type of an option that counts."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", type=Path, help="CSV with the columns set, case, fixed and moving")
    parser.add_argument("--voxflow", default="build/voxflow", help="the program to time")
    return parser


def read_rows(cases: Path, group: str, further_columns: Sequence[str] = ()) -> list[dict[str, str]]:
    """The rows of one set."""
    columns = ("set", "case", "fixed", "moving", *further_columns)
    with cases.open(encoding="utf-8-sig", newline="") as table:
        reader = csv.DictReader(table)
        if not set(columns) <= set(reader.fieldnames or ()):
            raise SystemExit(f"{cases}: the first line must name {', '.join(columns)}, separated by commas")
        rows = [row for row in reader if (row["set"] or "").strip().lower() == group.lower()]
    if not rows:
        raise SystemExit(f"{cases}: there is no set '{group}'")
    return rows


def read_pairs(cases: Path, group: str) -> list[Pair]:
    """The pairs of one set; their paths are relative to the table."""
    folder = cases.resolve().parent
    return [Pair(group, row["case"], folder / row["fixed"], folder / row["moving"]) for row in read_rows(cases, group)]


def run(words: Words, variables: Mapping[str, str] | None = None) -> Cost:
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, env={**os.environ, **(variables or {})})
    return Cost(time.perf_counter() - wall, sum(os.times()[2:4]) - cpu)


def median_of(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs))


def median_cost(words: Words, repeats: int = 5) -> Cost:
    """After one run that fills the caches."""
    return median_of([run(words) for _ in range(repeats + 1)][1:])


def median_registration(words: Words, repeats: int, variables: Mapping[str, str] | None = None) -> Registration:
    """Of a `voxflow register` command whose kernels are cached."""
    costs, reports = [], []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "run.json")
        for _ in range(repeats):
            costs.append(run([*words, "--json", path], variables))
            reports.append(json.loads(path.read_text()))
    stages = [report["seconds"] for report in reports]
    ms = {stage: 1e3 * statistics.median(each[stage] for each in stages) for stage in stages[0]}
    return Registration(median_of(costs), ms, reports[-1])


def first_run_seconds(words: Words) -> float:
    """How much longer the command takes when neither voxflow nor the driver has a compiled kernel."""
    with tempfile.TemporaryDirectory() as empty:
        caches = {"XDG_CACHE_HOME": empty, "CUDA_CACHE_PATH": empty}
        return run(words, caches).wall - run(words, caches).wall


def json_from(words: Words) -> Any:
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
