"""Writes docs/options.md from the program's own declarations: python tests/manual/option_tables.py build/voxflow"""

import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/options.md"
# Several commands take these groups whole, so each is listed once.
SOLVER, DEVICE = "Solver options", "Device options"

INTRODUCTION = """\
<!-- tests/manual/option_tables.py writes this page. Change the declarations in src, and run it again. -->

# Options and presets

Most pairs need no option at all. If a result is poor, [When it looks wrong](troubleshooting.md) names the few that
are worth changing. `voxflow COMMAND --help` prints the same descriptions as this page.

## Presets

A preset is a value for each solver option. Choose one with `--preset NAME`; the default is `auto`."""

VALUES = """\
`auto` has no column below, as it [takes the values of another preset](alignment.md#what-auto-chooses). `--json` records
the values that a run used."""

SOLVER_TEXT = """\
`register`, `series`, `batch`, `template` and `bench` take these. A flag overrides a
[config file](register.md#solver-options-and-config-files), which overrides the preset. In a config file, a manifest or
Python, `--step-sigma` is `step_sigma`.

The solver works on a *pyramid* of ever finer copies of the volumes, its *levels*. On each level it takes several steps,
called *warps*. Lengths are in voxels of the level's finest axis. [Method](method.md) gives the formulas."""

Rows = dict[str, str]


def output_of(program: str, *words: str) -> str:
    return subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def option_groups(help_text: str) -> dict[str, Rows]:
    """The description of each flag, by the heading that it stands under."""
    groups = {}
    for heading, body in re.findall(r"^(\w[^\n(]*?)(?: \(.*\))?:\n(  -.*\n(?: .*\n)*)", help_text, re.MULTILINE):
        entries = [re.split(r"\s{2,}", entry.strip(), maxsplit=1) for entry in re.split(r"\n(?=  -)", body)]
        groups[heading] = {re.sub(r"\[ (\S+) \]", r"\1", flag).replace(" --", ", --"): text for flag, text in entries}
    return groups


def preset_purposes(register_groups: dict[str, Rows]) -> Rows:
    return dict(re.findall(r"^ +(\w+): (.*)", register_groups["Everyday options"]["--preset NAME"], re.MULTILINE))


def preset_values(program: str, names: Iterable[str]) -> dict[str, dict[str, object]]:
    """What the JSON report says after registering a tiny volume with itself."""
    side = 12
    header = f"NRRD0004\ntype: float\ndimension: 3\nsizes: {side} {side} {side}\nspacings: 1 1 1\nencoding: text\n\n"
    wave = [math.sin(i) for i in range(side)]
    values = {}
    with tempfile.TemporaryDirectory() as folder:
        volume, field, report = (Path(folder, name) for name in ("volume.nrrd", "field.nii", "report.json"))
        volume.write_text(header + " ".join(f"{x + y + z:.3f}" for x in wave for y in wave for z in wave) + "\n")
        for name in names:
            output_of(
                program, "register", *map(str, (volume, volume, "-q", "-o", field, "--json", report)), "--preset", name
            )
            values[name] = json.loads(report.read_text())["options"]
    return values


def spelt(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(spelt, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def prose(text: str) -> str:
    plain = " ".join(text.split()).replace("|", r"\|").replace("*", r"\*")
    return re.sub(r"(?<!\S)(--[a-z-]+|__local)", r"`\1`", plain)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def flag_table(rows: Rows) -> str:
    return table(["Option", "Meaning"], ([f"`{flag}`", prose(text)] for flag, text in rows.items()))


def solver_table(rows: Rows) -> str:
    cells = []
    for flag, text in rows.items():
        meaning, _, bracket = prose(text).rpartition(" (")
        cells.append([f"`{flag.split()[0]}`", meaning, bracket.removesuffix(")").split(";")[0]])
    return table(["Option", "Meaning", "Values"], cells)


def command_section(name: str, purpose: str, groups: dict[str, Rows]) -> list[str]:
    own = {
        flag: text for heading in groups if heading not in (SOLVER, DEVICE) for flag, text in groups[heading].items()
    }
    if "--config FILE" in own:
        own["--preset NAME"] = "one of the [presets](#presets)"
        del own["--align VALUE"]
    shared = [
        f"the [{group.lower()}](#{group.lower().replace(' ', '-')})" for group in (SOLVER, DEVICE) if group in groups
    ]
    also = f" It also takes {' and '.join(shared)}." if shared else ""
    return [f"### {name}", f"Use it to {purpose}.{also}", flag_table(own)]


def page(program: str) -> str:
    commands = dict(re.findall(r"^  (\w+) +(.*)", output_of(program, "--help"), re.MULTILINE))
    groups = {name: option_groups(output_of(program, name, "--help")) for name in commands}
    register = groups["register"]
    purposes = preset_purposes(register)
    values = preset_values(program, (name for name in purposes if name != "auto"))
    options = [option for option in values["motion"] if option != "preset"]
    blocks = [
        INTRODUCTION,
        table(["Preset", "Meaning"], ([f"`{name}`", purpose] for name, purpose in purposes.items())),
        VALUES,
        table(
            ["Option", *(f"`{name}`" for name in values)],
            ([f"`{option}`", *(spelt(preset[option]) for preset in values.values())] for option in options),
        ),
        f"## {SOLVER}",
        SOLVER_TEXT,
        solver_table({"--align VALUE": register["Everyday options"]["--align VALUE"], **register[SOLVER]}),
        f"## {DEVICE}",
        flag_table(register[DEVICE]),
        "## Each command's own options",
    ]
    for name, purpose in commands.items():
        blocks += command_section(name, purpose, groups[name])
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    PAGE.write_text(page(sys.argv[1]))
