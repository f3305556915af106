import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from stores import client_in_process, field_in, plain_zarr, texture

import voxflow
from voxflow.distributed._clusters import devices_to_use
from voxflow.distributed._command import main
from voxflow.distributed._geometry import Lattice
from voxflow.distributed._runner import Runner
from voxflow.distributed._workers import Capacity

client = pytest.fixture(scope="module")(client_in_process)

BENCHMARK = Path(__file__).parents[1] / "bench/distributed.py"
slow = pytest.mark.skipif(not os.environ.get("VOXFLOW_FULL_TESTS"), reason="only in a full run")


def exit_code(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code


def test_the_command_takes_an_address_and_has_the_programs_exit_codes(client, tmp_path, capsys):
    one, other = (plain_zarr(tmp_path / str(seed), texture((24, 24, 24), seed)) for seed in (0, 1))
    words = ["--preset", "motion", "--scheduler", client.scheduler.address, "--require", "good"]
    assert exit_code("register", one, one, "-o", tmp_path / "same", "--spacing", "1,2,3", *words) == 0
    assert np.abs(field_in(tmp_path / "same")).max() < 0.05
    assert "level 0, whole: 1 of 1" in capsys.readouterr().err
    assert exit_code("register", one, other, "-o", tmp_path / "unlike", "--quiet", *words) == 5
    assert capsys.readouterr().err.startswith("Verdict: failed.")
    assert exit_code("register", one, tmp_path / "absent", "-o", tmp_path / "out") == 3
    assert exit_code("register", one, one, "-o", tmp_path / "out", "--walltime", "5") == 2
    assert exit_code("register", one, one, "-o", tmp_path / "out", "--slurm", "all\nrm x") == 2
    assert exit_code("apply", one, one, "-o", tmp_path / "out") == 3


def test_few_tasks_exist_at_once_however_many_there_are(client):
    known = []
    runner = Runner(lambda: client, lambda *_: known.append(len(client.futures)))
    ledger = np.full((100, 1), np.nan, np.float32)
    ledger[:10] = -1
    runner.blocks("count", lambda number, _: (number,), ledger)
    assert ledger[:, 0].tolist() == [-1] * 10 + list(range(10, 100))
    assert max(known) < 10


def test_a_fault_of_a_file_is_tried_again_and_then_told_without_a_traceback(client, tmp_path, caplog):
    def fail_at_first(_):
        if not (tmp_path / "tried").exists():
            (tmp_path / "tried").touch()
            raise voxflow.DataError("a: the server is busy")
        return 5

    def fail(_):
        raise voxflow.DataError("a: the disk is full")

    runner = Runner(lambda: client, False)
    assert runner.one("reading", fail_at_first) == 5
    logging.getLogger("distributed.worker").addHandler(caplog.handler)
    try:
        with pytest.raises(voxflow.DataError, match="a: the disk is full"):
            runner.one("writing", fail)
    finally:
        logging.getLogger("distributed.worker").removeHandler(caplog.handler)
    assert "the disk is full" not in caplog.text


def test_each_gpu_of_one_driver_gets_a_worker():
    rows = [("CPU", "PoCL", "cpu"), ("GPU", "rusticl", "Radeon"), ("GPU", "AMD", "gfx90a"), ("GPU", "AMD", "gfx90a")]
    table = [
        {"number": number, "kind": kind, "platform": platform, "name": name, "is_default": number == 2}
        for number, (kind, platform, name) in enumerate(rows)
    ]
    chosen = {wanted: [row["number"] for row in devices_to_use(table, wanted)] for wanted in ("auto", "cpu", 3, "rade")}
    assert chosen == {"auto": [2, 3], "cpu": [0], 3: [3], "rade": [1]}


def test_blocks_shrink_with_the_memory():
    def side(host, device=80 << 30, spread=1):
        return Capacity("a GPU", True, device, host, 4).block_side({"preset": "auto"}, spread)

    assert 256 == side(64 << 30) > side(4 << 30) > side(4 << 30, spread=8)
    assert side(64 << 30, device=2 << 30) < 192
    with pytest.raises(voxflow.DeviceError, match="too little memory"):
        side(400 << 20)


def test_what_a_worker_holds_whole_depends_on_the_shape_and_the_options():
    def holds(shape, **options):
        return Capacity("a CPU", False, 8 << 30, 1 << 30, 1).holds_whole(Lattice(shape), Lattice(shape), options)

    assert holds((128, 128, 128), preset="motion")
    assert not holds((128, 128, 128), preset="motion", features="1", fine_features="true")
    assert not holds((836, 836, 3), preset="motion")
    assert not holds((50_000,) * 3, preset="motion")


@slow
def test_a_pair_ten_times_the_workers_memory(tmp_path):
    options = ["--side", "704", "--type", "float64", "--specimen", "0.2", "--memory", "520M", "--block", "64"]
    options += ["--preset", "motion"]
    subprocess.run([sys.executable, BENCHMARK, tmp_path, *options], check=True)


@slow
def test_killing_the_command_changes_no_bit(tmp_path):
    options = ["--side", "128", "--block", "32", "--preset", "motion", "--kill"]
    subprocess.run([sys.executable, BENCHMARK, tmp_path, *options], check=True)
