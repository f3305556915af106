"""The solver's options as keywords."""

import keyword
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from . import _core

Option = bool | float | str | Sequence[int] | None


def option_text(value: object) -> str:
    return ",".join(str(item).lower() for item in np.ravel(np.asarray(value, dtype=object)))


def _keyword_of(option: str) -> str:
    return option + "_" * keyword.iskeyword(option)


def option_names() -> dict[str, str]:
    """By each way of writing them."""
    return {spelling: name for name in _core.option_help() for spelling in (name, _keyword_of(name))}


def settings_of(function: str, preset: str | None, options: Mapping[str, Option]) -> dict[str, str]:
    """Without a preset, the program's default holds."""
    names = option_names()
    if unknown := options.keys() - names.keys():
        raise TypeError(f"{function}() got an unexpected keyword argument '{min(unknown)}'")
    texts = {names[key]: option_text(value) for key, value in options.items() if value is not None}
    return texts if preset is None else texts | {"preset": str(preset)}


def option_lines() -> str:
    """For a docstring."""
    return "".join(
        "\n" + textwrap.fill(f"{_keyword_of(name)}: {text}", 116, initial_indent=" " * 8, subsequent_indent=" " * 12)
        for name, text in _core.option_help().items()
    )
