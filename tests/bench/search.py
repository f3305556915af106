"""Searches for a preset's values, on every second pair of each set. The other pairs are left to test the result.

It needs the voxflow package, SimpleITK and, to finish within minutes, a GPU. TARGETS is a CSV file with the columns
set, error_mm or dice, and sd_log_jac.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from common import read_rows

import voxflow

Values = dict[str, Any]

# How far each option is varied, as the standard deviation of its logarithm, and its bounds.
FREE = {
    "features": (0.25, 0.1, 100),
    "features_per_octave": (0.09, 0.5, 4),
    "feature_eps": (0.25, 0.001, 1),
    "huber_features": (0.25, 0.01, 10),
    "lambda": (0.25, 0.1, 100),
    "lambda_per_octave": (0.09, 0.3, 3),
    "window": (0.25, 0.5, 20),
    "eps": (0.25, 0.001, 1),
    "huber_data": (0.25, 0.01, 10),
    "huber_tv": (0.25, 0.01, 10),
    "tau": (0.25, 0.1, 20),
    "keep": (0.09, 0, 1),
    "keep_sigma": (0.25, 0.3, 10),
    "step_sigma": (0.25, 0, 10),
    "cap": (0.25, 0.05, 2),
    "guard_jacobian": (0.09, 0.1, 0.9),
}
PARENTS = 6


@dataclass(frozen=True)
class Target:
    score: float
    is_error: bool
    spread: float

    def shortfall(self, score: float, spread: float) -> float:
        """Near 0 once both are met with room to spare, so that no set buys its gain with another's loss."""
        lead = (1 - score / self.score) / 0.015 if self.is_error else (score - self.score) / 0.006
        return float(np.logaddexp(0, 1 - lead) + np.logaddexp(0, (spread / self.spread - 0.97) / 0.02))


class Case:
    """A pair in memory. Its start is found once, as the options that are searched do not affect it."""

    def __init__(self, row: dict[str, str], folder: Path, preset: str) -> None:
        self.fixed, self.moving = (sitk.ReadImage(folder / row[side]) for side in ("fixed", "moving"))
        truths = [folder / row[side] for side in ("fixed_truth", "moving_truth")]
        self.truth: Values
        if truths[0].suffix == ".txt":
            points = [np.loadtxt(path) for path in truths]
            self.truth = {"fixed_points": points[0], "moving_points": points[1], "coordinates": "lps"}
            corners = np.array([self.fixed.TransformPhysicalPointToIndex(point)[::-1] for point in points[0]]).clip(0)
            self.region: Any = tuple(map(slice, corners.min(0), corners.max(0) + 1))
        else:
            self.truth = {"fixed_labels": sitk.ReadImage(truths[0]), "moving_labels": sitk.ReadImage(truths[1])}
            self.region = sitk.GetArrayFromImage(self.truth["fixed_labels"]) > 0
        report = voxflow.register(self.fixed, self.moving, preset=preset, progress=False).report
        self.options: Values = report["options"]
        self.start = np.vstack([report["alignment"], [0, 0, 0, 1]])
        self.one_sided = any(report.get("trials", {}).get("one_sided", {}).values())

    def measure(self, preset: str, values: Values) -> tuple[float, float]:
        """The landmark error or the Dice overlap, and the spread of the log Jacobian where that is scored."""
        options: Values = {"preset": preset, "one_sided": self.one_sided, **values}
        result = voxflow.register(self.fixed, self.moving, init=self.start, progress=False, **options)
        after = voxflow.evaluate(result, **self.truth)["after"]
        jacobian = sitk.GetArrayFromImage(voxflow.jacobian(result))[self.region]
        return after.get("landmark_error_mm", after.get("dice")), float(np.log(jacobian.clip(0.01)).std())


def read_targets(path: Path) -> dict[str, Target]:
    with path.open(encoding="utf-8-sig", newline="") as table:
        return {
            row["set"]: Target(float(row["error_mm"] or row["dice"]), bool(row["error_mm"]), float(row["sd_log_jac"]))
            for row in csv.DictReader(table)
        }


def offspring(parents: list[Values], rng: np.random.Generator) -> Values:
    """Around the parents' geometric mean. An option that is 0 stays off."""
    child = {}
    for name, (deviation, low, high) in FREE.items():
        mean = np.prod([parent[name] for parent in parents]) ** (1 / len(parents))
        child[name] = float(f"{np.clip(mean * rng.lognormal(0, deviation), low, high):.3g}") if mean > 0 else 0
    return child


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="CSV with the columns set, case, fixed, moving and their _truth")
    parser.add_argument("targets", type=Path)
    parser.add_argument("--preset", required=True)
    parser.add_argument("--sets", required=True, help="separated by commas")
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    targets, folder = read_targets(arguments.targets), arguments.cases.resolve().parent
    sets = {
        name: [
            Case(row, folder, arguments.preset)
            for row in read_rows(arguments.cases, name, ("fixed_truth", "moving_truth"))[::2]
        ]
        for name in arguments.sets.split(",")
    }
    rng = np.random.default_rng(arguments.seed)
    values = {name: next(iter(sets.values()))[0].options[name] for name in FREE}
    tried: list[tuple[float, Values]] = []
    for _ in range(arguments.trials):
        means = {name: np.mean([case.measure(arguments.preset, values) for case in sets[name]], 0) for name in sets}
        loss = sum(targets[name].shortfall(*mean) for name, mean in means.items())
        print(
            f"loss {loss:6.2f}", *(f"{name} {mean[0]:.3f} ({mean[1]:.2f})" for name, mean in means.items()), flush=True
        )
        tried = sorted([*tried, (loss, values)], key=lambda entry: entry[0])
        values = offspring([entry[1] for entry in tried[: min(PARENTS, len(tried) // 4 + 1)]], rng)
    print(*(f"{name} = {value}" for name, value in tried[0][1].items()), sep="\n")


if __name__ == "__main__":
    main()
