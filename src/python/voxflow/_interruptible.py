"""Lets Ctrl-C end a job that has threads of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ._calls import Result, turn


class _Stopped(BaseException):
    pass


def run_interruptibly(
    job: Callable[[Callable[[float], None]], Result], shown: Callable[[float], object] | None
) -> Result:
    """On another thread, since only a waiting one hears Ctrl-C. The job ends when it next tells its progress."""
    stop = threading.Event()

    def progress(share: float) -> None:
        if stop.is_set():
            raise _Stopped
        if shown is not None:
            shown(share)

    with turn(), ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(job, progress).result()
        finally:
            stop.set()
