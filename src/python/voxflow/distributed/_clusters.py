"""Clusters with one worker for each GPU.

Whoever can talk to a Dask scheduler can run code as its owner. So the clusters that start here use TLS with keys of
their own, and serve no web pages.
"""

from __future__ import annotations

import logging
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import dask.config
from dask.distributed import Client, Nanny, Scheduler, Security, SpecCluster
from dask.system import CPU_COUNT
from dask_jobqueue import SLURMCluster
from distributed.system import MEMORY_LIMIT

from .._calls import Table, devices
from .._core import DeviceError, UsageError
from ._runner import Progress, Runner
from ._workers import DEVICE_VARIABLE, bytes_in, matching_devices, threads_for

Cluster: TypeAlias = Client | str | AbstractContextManager[Client] | None

_NO_PAGES = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
# Tasks leave nothing that Dask could spill, so a worker that it paused would never go on.
_WORKER_SETTINGS = {f"distributed.worker.memory.{step}": False for step in ("target", "spill", "pause")}
_SETTINGS = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": [], **_WORKER_SETTINGS}


def devices_to_use(table: Table, device: str | int) -> Table:
    """All GPUs that match, through one driver, as two drivers may show the same GPU. Otherwise a single device."""
    matching = matching_devices(table, device)
    first = matching[0]
    return [row for row in matching if row["kind"] == "GPU" and row["platform"] == first["platform"]] or [first]


def _require_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise UsageError(f"{name} is {count}, but must be at least 1")


@contextmanager
def local_cluster(
    workers: int | None = None, memory: str | int | None = None, device: str | int = "auto", threads: int | None = None
) -> Iterator[Client]:
    """Worker processes on this machine, which listen on loopback alone. One that dies is started again.

    Args:
        workers: By default one for each GPU, or one for the CPU.
        memory: Each worker's limit, in bytes or like "16G". By default they share the machine's memory.
        device: gpu, cpu, a number from `voxflow.devices`, or part of a name.
        threads: The tasks that a worker runs at once. They take turns on its device, and read and write meanwhile.
    """
    _require_positive(workers=workers, threads=threads)
    chosen = devices_to_use(devices(), device)
    count = workers or len(chosen)
    limit = bytes_in(memory) if memory else int(0.9 * MEMORY_LIMIT) // count
    threads = threads or threads_for(chosen[0]["kind"] == "GPU", CPU_COUNT // count, limit)
    security = Security.temporary()
    shared = {"host": "127.0.0.1", "protocol": "tls", "security": security, **_NO_PAGES}
    with tempfile.TemporaryDirectory(prefix="voxflow-", ignore_cleanup_errors=True) as scratch:
        own = {"nthreads": threads, "memory_limit": limit, "local_directory": scratch, "silence_logs": logging.ERROR}
        environments = [{DEVICE_VARIABLE: str(chosen[at % len(chosen)]["number"])} for at in range(count)]
        nannies = {at: {"cls": Nanny, "options": shared | own | {"env": env}} for at, env in enumerate(environments)}
        scheduler = {"cls": Scheduler, "options": shared | {"port": 0}}
        with (
            dask.config.set(_SETTINGS),
            SpecCluster(nannies, scheduler, security=security, silence_logs=logging.ERROR) as cluster,
            Client(cluster, security=security, set_as_default=False) as client,
        ):
            yield client


@contextmanager
def slurm_cluster(
    queue: str,
    workers: int = 1,
    memory: str | int = "32G",
    cores: int = 8,
    gpus: bool = True,
    walltime: str = "04:00:00",
    account: str | None = None,
    interface: str | None = None,
) -> Iterator[Client]:
    """Workers as Slurm jobs, with the scheduler in this process. A job that ends is replaced.

    Further settings come from dask-jobqueue's own configuration, under `jobqueue.slurm`.

    Args:
        queue: The partition.
        workers: The number of jobs.
        memory, cores, walltime, account: What each job asks for.
        gpus: Whether each job asks for one GPU.
        interface: The network interface on which scheduler and workers listen, such as ib0.
    """
    _require_positive(workers=workers, cores=cores)
    for name, text in {"queue": queue, "walltime": walltime, "account": account, "interface": interface}.items():
        if text is not None and not re.fullmatch(r"[\w.,:@+-]+", text):  # They go into a shell script.
            raise UsageError(f"{name} is '{text}', but may hold only letters, digits and the marks _.,:@+-")
    if shutil.which("sbatch") is None:
        raise DeviceError("there is no sbatch on the PATH; run this on a node from which jobs can be submitted")
    limit = bytes_in(memory)
    # The jobs read their keys from there, and leave their logs.
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "voxflow", "slurm")
    shared.mkdir(parents=True, exist_ok=True)
    logs = tempfile.mkdtemp(dir=shared)

    def configured(key: str) -> list[Any]:
        return list(dask.config.get(f"jobqueue.slurm.{key}", None) or [])

    directives = configured("job-extra-directives")
    asks_for_gpu = any(re.search(r"--gres|--gpus|^-G", directive) for directive in directives)
    exports = [f"export DASK_{key.upper().replace('.', '__')}={value}" for key, value in _SETTINGS.items()]
    with (
        dask.config.set(_SETTINGS),
        SLURMCluster(
            queue=queue,
            account=account,
            walltime=walltime,
            job_name="voxflow",
            processes=1,
            cores=threads_for(gpus, cores, limit),
            job_cpu=cores,
            memory=str(limit),
            python=shlex.quote(sys.executable),
            interface=interface,
            security=Security.temporary(),
            shared_temp_directory=str(shared),
            log_directory=logs,
            scheduler_options=_NO_PAGES,
            job_extra_directives=directives + ["--gres=gpu:1"] * (gpus and not asks_for_gpu),
            job_script_prologue=configured("job-script-prologue") + exports,
            worker_extra_args=configured("worker-extra-args") + ["--no-dashboard", "--dashboard-address=127.0.0.1:0"],
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        try:
            cluster.scale(jobs=workers)
            cluster.sync(cluster._correct_state)  # Otherwise a job that Slurm refuses is only logged.
        except RuntimeError as error:
            raise DeviceError(f"Slurm refused the job: {str(error).rpartition('stderr:')[2].strip()}") from None
        cluster.adapt(minimum_jobs=workers, maximum_jobs=workers)
        yield client
    shutil.rmtree(logs, ignore_errors=True)


@contextmanager
def running(cluster: Cluster, progress: Progress | bool) -> Iterator[Runner]:
    """The cluster starts when the first task is due. A client that was given stays open afterwards."""
    with ExitStack() as stack:

        def connect() -> Client:
            if isinstance(cluster, Client):
                return cluster
            if not isinstance(cluster, str):
                return stack.enter_context(cluster or local_cluster())
            try:
                client: Client = stack.enter_context(Client(cluster, set_as_default=False))
            except (OSError, ValueError, TypeError) as error:
                raise DeviceError(f"no Dask scheduler answers at {cluster}: {error}") from None
            return client

        yield Runner(connect, progress)
