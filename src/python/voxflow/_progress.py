"""The progress of a long call, for a terminal, a notebook or the caller's own function."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Progress = bool | Callable[[float], object] | None

_QUIET_SECONDS = 1.0
_WIDTH = 30


def _show(text: str) -> None:
    """A stream that is closed or full must not stop the work."""
    if sys.stderr is not None:
        with suppress(OSError, ValueError):
            print(text, end="", file=sys.stderr, flush=True)


class _Bar:
    def __init__(self, title: str, delay: float) -> None:
        self._title = title
        self._start = time.monotonic() + delay
        self._line = ""

    def __call__(self, share: float) -> None:
        line = f"{self._title} [{'#' * int(_WIDTH * share):<{_WIDTH}}] {share:4.0%}"
        if line != self._line and time.monotonic() >= self._start:
            self._line = line
            _show("\r" + line)

    def clear(self) -> None:
        if self._line:
            _show("\r" + " " * len(self._line) + "\r")


def _is_watched() -> bool:
    is_open = sys.stderr is not None and not getattr(sys.stderr, "closed", False)
    return is_open and (sys.stderr.isatty() or "ipykernel" in sys.modules)


@contextmanager
def showing(progress: Progress, title: str) -> Iterator[Callable[[float], object] | None]:
    """Gives what the call should tell its progress, if anything."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _is_watched()):
        bar = _Bar(title, 0 if progress else _QUIET_SECONDS)
        try:
            yield bar
        finally:
            bar.clear()
    else:
        yield None
