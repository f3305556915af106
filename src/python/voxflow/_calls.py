"""What surrounds each call of the compiled module: its device, its turn, its warnings and its notes."""

from __future__ import annotations

import atexit
import inspect
import logging
import os
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from . import _core

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Table = list[dict[str, Any]]

_core.set_helper_program(Path(__file__).absolute().parent / "bin" / "voxflow")


class VoxflowWarning(UserWarning):
    """The work went on, but its result may not be what was meant."""


# The compiled module has a lock too, but Ctrl-C cannot end the wait for that one.
_turn = threading.RLock()


def _renew_turn() -> None:
    """In a forked child, the thread that had the turn is gone."""
    global _turn
    _turn = threading.RLock()


def _keep_turn() -> None:
    """A daemon thread that came back from compiled code after the interpreter's end would abort the process."""
    _turn.acquire()


os.register_at_fork(after_in_child=_renew_turn)
atexit.register(_keep_turn)


def turn() -> AbstractContextManager[object]:
    return _turn


def warn_caller(messages: Iterable[str]) -> None:
    """The warnings point at the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, VoxflowWarning, stacklevel=level)


class Call:
    """The first argument of the compiled module's functions, which add to its lists."""

    def __init__(
        self,
        device: str | int = "auto",
        max_memory: str | int | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        self.device = str(device)
        self.max_memory = None if max_memory is None else str(max_memory)
        self.progress = progress
        self.warnings: list[str] = []
        self.notes: list[str] = []  # Worth knowing, but no cause for doubt.

    def run(
        self, job: Callable[Concatenate[Call, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        self.warnings, self.notes = [], []
        with turn():
            result = job(self, *args, **kwargs)
        self.tell()
        return result

    def tell(self) -> None:
        warn_caller(dict.fromkeys(self.warnings))
        for note in self.notes:
            logging.getLogger("voxflow").info(note)


def devices() -> Table:
    """A row for each OpenCL device. Its `number`, or part of its `name`, chooses it as `device` in other calls."""
    return Call().run(_core.devices)
