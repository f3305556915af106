"""voxflow as a guest in someone else's process: threads, forks, signals and the exit."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numpy.testing import assert_array_equal
from scenes import pair

import voxflow

PRELUDE = """
import multiprocessing, os, signal, sys, threading
import voxflow
from scenes import pair
fixed, moving, truth = pair((20, 24, 28))
def work(**options):
    return float(voxflow.register(fixed, moving, **options).field.sum())
"""


def output_of(script, **environment):
    """It must end well, and say nothing on stderr."""
    words = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(
        words, cwd=Path(__file__).parent, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_threads_get_the_same_bits():
    pairs = [pair((16, 20, 24), amplitude=0.2 * number)[:2] for number in range(6)]
    with ThreadPoolExecutor(3) as pool:
        for images, result in zip(pairs, pool.map(lambda images: voxflow.register(*images), pairs), strict=True):
            assert_array_equal(result.field, voxflow.register(*images).field)


def test_another_thread_runs_during_a_job_and_ctrl_c_ends_it():
    # Left alone, this job would outlast the timeout.
    script = """
        before = work()
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            voxflow.register(*pair((48, 48, 48))[:2], warps=1000, iterations=3000, ratio=1.1, coarsest=30)
        except KeyboardInterrupt:
            print("interrupted", work() == before)
    """
    assert output_of(script) == "interrupted True"


def test_forks_work_before_the_first_use_and_are_refused_after_it():
    script = """
        def in_a_fork():
            with multiprocessing.get_context("fork").Pool(1) as pool:
                return pool.apply(work)
        expected = in_a_fork()
        assert work() == expected
        try:
            in_a_fork()
        except voxflow.DeviceError as error:
            print(error, flush=True)
        if os.fork() == 0:
            sys.exit()
        assert os.wait()[1] == 0
        # The child's exit has left the driver's folder alone, so another kernel still loads.
        voxflow.jacobian(truth)
    """
    assert "'spawn'" in output_of(script, PYTHONWARNINGS="ignore::DeprecationWarning")


def test_the_interpreter_ends_under_busy_daemon_threads_and_leaves_no_folder():
    script = """
        def busy():
            while True:
                work()
        work()
        for _ in range(2):
            threading.Thread(target=busy, daemon=True).start()
        work()
        print(next(word for word in open("/proc/self/maps").read().split() if "voxflow-pocl-" in word))
    """
    kernel = Path(output_of(script, POCL_CACHE_DIR=""))
    assert not next(folder for folder in kernel.parents if folder.name.startswith("voxflow-pocl-")).exists()


def test_signals_and_the_children_s_cache_stay_as_they_were(tmp_path):
    # With an empty cache, PoCL's compiler runs, which is when it takes signals.
    script = """
        def caught():
            return [line for line in open("/proc/self/status") if line.startswith(("SigCgt", "SigIgn"))]
        threading.Thread().start()  # The C library takes a signal for itself with the first thread.
        signal.signal(signal.SIGUSR1, lambda *_: print("heard"))
        before = caught()
        voxflow.jacobian(truth)
        assert caught() == before, (before, caught())
        signal.raise_signal(signal.SIGUSR1)
        assert os.system('test -z "$POCL_CACHE_DIR"') == 0 and "SimpleITK" not in sys.modules
    """
    assert output_of(script, XDG_CACHE_HOME=str(tmp_path), POCL_CACHE_DIR="") == "heard"
