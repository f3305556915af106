import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The examples under one heading are the cells of one notebook.
SECTIONS = {
    section.split("\n")[0]: cells
    for section in re.split(r"^#+ ", (ROOT / "docs/python.md").read_text(), flags=re.MULTILINE)
    if (cells := re.findall(r"```python\n(.*?)```", section, re.DOTALL))
}


def test_the_examples_are_found():
    assert len(SECTIONS) >= 6


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_examples_run(heading, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in SECTIONS[heading]:
        exec(cell, names)
