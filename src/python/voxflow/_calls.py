"""What surrounds each call of the compiled module: its turn, its warnings and its notes."""

import atexit
import logging
import os
import threading
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager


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
    """To be called by a public function."""
    for message in messages:
        warnings.warn(message, VoxflowWarning, stacklevel=3)


def log_notes(messages: Iterable[str]) -> None:
    """For what is worth knowing, but casts no doubt on the result."""
    for message in messages:
        logging.getLogger("voxflow").info(message)
