"""Hands the tasks of one stage after another to Dask, a few at a time, and notes which are done."""

from __future__ import annotations

import collections
import ctypes
import dataclasses
import functools
import math
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from dask.distributed import Client, Future, KilledWorker, as_completed, get_worker
from numpy.typing import NDArray

from .._calls import VoxflowWarning
from .._core import DataError, DeviceError, UsageError

Result = TypeVar("Result")
Progress = Callable[[str, int, int], object]
"""Is told a stage's name, how many of its tasks are done, and how many it has."""


class ProgressLines:
    """One line for each stage in a terminal. A log gets a further line now and then."""

    def __init__(self) -> None:
        self._stage, self._first = "", 0
        self._started = self._shown = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now, is_terminal = time.monotonic(), sys.stderr is not None and sys.stderr.isatty()
        if stage != self._stage:
            self._stage, self._first, self._started = stage, done, now
        elif done < total and now - self._shown < (0.2 if is_terminal else 30):
            return
        self._shown, spent = now, now - self._started
        line = f"{stage}: {done} of {total}"
        if done > self._first:
            left = spent * (total - done) / (done - self._first)
            line += f", in {spent:.0f} s" if done == total else f", about {left:.0f} s left"
        with suppress(OSError, ValueError):  # A stream that is closed or full must not stop the work.
            end = "\n" if done == total or not is_terminal else ""
            print(f"\r{line}\033[K" if is_terminal else line, end=end, file=sys.stderr, flush=True)


@dataclasses.dataclass
class Clock:
    """Where a task's time goes."""

    seconds: collections.defaultdict[str, float] = dataclasses.field(
        default_factory=lambda: collections.defaultdict(float)
    )

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[part] += time.perf_counter() - start


@functools.cache
def _keep_freed_memory() -> None:
    """Under Dask, glibc hands back each chunk's buffer at once. Mapping them anew can take most of a task's time."""
    trim_threshold, mmap_threshold = -1, -3
    if (get_worker().memory_manager.memory_limit or math.inf) >= 8 << 30:
        library = ctypes.CDLL(None)
        library.mallopt(trim_threshold, 1 << 30)
        library.mallopt(mmap_threshold, 32 << 20)


def _measured(task: Callable[..., Result], *arguments: Any) -> tuple[Result, dict[str, float], int] | Exception:
    """Runs on a worker. Also gives the most memory that the worker has had.

    A fault in the user's files is given and not raised, as Dask would log it with a traceback for each running task.
    """
    # The reports carry these warnings to the verdict.
    warnings.filterwarnings("ignore", category=VoxflowWarning, module=r"voxflow\.distributed")
    _keep_freed_memory()
    clock = Clock()
    try:
        result = task(*arguments, clock)
    except (DataError, UsageError):
        try:  # A network's file system may fail only for a moment.
            result = task(*arguments, clock)
        except (DataError, UsageError) as fault:
            return fault
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return result, dict(clock.seconds), 1024 * int(peak[1]) if peak else 0


class Runner:
    def __init__(self, connect: Callable[[], Client], progress: Progress | bool) -> None:
        self._connect = connect
        self._progress = progress if callable(progress) else ProgressLines() if progress else lambda *_: None
        self.stages: list[dict[str, Any]] = []
        self.peak_worker_bytes = 0

    @functools.cached_property
    def client(self) -> Client:
        client = self._connect()
        if not client.nthreads():
            self._progress("waiting for a worker", 0, 1)
            client.wait_for_workers(1)
            self._progress("waiting for a worker", 1, 1)
        return client

    def one(self, name: str, task: Callable[[Clock], Result]) -> Result:
        [(_, result)] = self.each(name, lambda _, clock: task(clock), [0], 1)
        return result

    def each(
        self,
        name: str,
        task: Callable[[Any, Clock], Result],
        items: Iterable[Any],
        total: int,
        done: int = 0,
        needs: Callable[[Any], Iterable[int]] = lambda _: (),
    ) -> Iterator[tuple[int, Result]]:
        """Gives each item's number and result. A number is its own item, and waits for the earlier ones that it needs.

        Only enough tasks to keep the workers busy exist at any time, so no graph grows with the volume.
        """
        stage: dict[str, Any] = {"name": name, "tasks": 0, "task_seconds": collections.Counter()}
        running: dict[int, Future[Any]] = {}
        numbers: dict[Any, int] = {}
        finishing = as_completed(loop=self.client.loop)
        started, counted, room = time.monotonic(), -np.inf, 0

        def finish_one() -> tuple[int, Result]:
            future = next(finishing)
            try:
                outcome = future.result()
            except KilledWorker:
                raise DeviceError(
                    f"in the stage '{name}', one task ended its worker again and again; give the workers more memory, "
                    "or start anew and name a smaller block"
                ) from None
            if isinstance(outcome, Exception):
                raise outcome
            result, seconds, peak = outcome
            del running[number := numbers.pop(future.key)]
            stage["tasks"] += 1
            stage["task_seconds"].update(seconds)
            self.peak_worker_bytes = max(self.peak_worker_bytes, peak)
            self._progress(name, done + stage["tasks"], total)
            return number, result

        self._progress(name, done, total)
        try:
            for count, item in enumerate(items):
                if time.monotonic() > counted + 10:
                    counted, room = time.monotonic(), 2 * sum(self.client.nthreads().values()) + 2
                awaited = set(needs(item))
                while len(running) >= room or not awaited.isdisjoint(running):
                    yield finish_one()
                future = self.client.submit(_measured, task, item, pure=False, retries=1)
                numbers[future.key] = item if isinstance(item, int) else count
                running[numbers[future.key]] = future
                finishing.add(future)
            while running:
                yield finish_one()
        finally:
            if running:
                self.client.cancel(list(running.values()))
        self.stages.append(stage | {"seconds": time.monotonic() - started})

    def blocks(
        self,
        name: str,
        task: Callable[[int, Clock], Sequence[float]],
        ledger: NDArray[np.float32],
        order: NDArray[np.intp] | None = None,
        needs: Callable[[int], Iterable[int]] = lambda _: (),
    ) -> None:
        """Runs the task for each row of the ledger that is still open, and puts its figures there."""
        order = np.arange(len(ledger)) if order is None else order
        due = order[np.isnan(ledger.sum(1))[order]]
        if len(due) > 0:
            for number, figures in self.each(name, task, map(int, due), len(ledger), len(ledger) - len(due), needs):
                ledger[number] = figures
