import json
import os
import shutil

import numpy as np
import psutil
import pytest
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader
from stores import bend, client_in_process, distances, field_in, finest, ome_zarr, plain_zarr, pulled, texture

import voxflow
from voxflow import distributed
from voxflow.distributed import _registering
from voxflow.distributed._arrays import Level, create_level
from voxflow.distributed._folds import count_folds, repair_folds
from voxflow.distributed._geometry import Lattice, Tiling
from voxflow.distributed._outputs import claimed
from voxflow.distributed._runner import Runner
from voxflow.distributed._seams import Seams, earlier_neighbours, turns
from voxflow.distributed._workers import HALO, Capacity

client = pytest.fixture(scope="module")(client_in_process)

SHAPE = (41, 96, 150)
SPACING = np.array([1.0, 0.5, 0.5])
MOVING_ORIGIN = np.array([1.0, -0.5, 1.0])
INNER = np.s_[4:-4, 6:-6, 6:-6]
OPTIONS = {"preset": "motion", "block": 32, "channel": "nuclei", "progress": False}


@pytest.fixture(scope="module")
def run(tmp_path_factory, client):
    """Long voxels, two channels, two versions of OME-Zarr, two units, and an origin."""
    folder = tmp_path_factory.mktemp("run")
    moving = np.stack([texture(SHAPE, 1), texture(SHAPE)]).astype(np.uint16)
    fixed = np.stack([moving[0], pulled(moving[1], bend(SHAPE))])
    names = {"omero": {"channels": [{"label": "vessels"}, {"label": "nuclei"}]}}
    ome_zarr(folder / "fixed", [fixed], [SPACING], axes="czyx", **names)
    ome_zarr(folder / "moving", [moving], [1e3 * SPACING], [1e3 * MOVING_ORIGIN], "0.4", "czyx", "nanometer", **names)
    report = distributed.register(
        folder / "fixed", folder / "moving", folder / "out", warped=True, cluster=client, **OPTIONS
    )
    return folder, fixed, moving, report


def in_voxels(folder):
    return (field_in(folder / "out") - MOVING_ORIGIN[:, None, None, None]) / SPACING[:, None, None, None]


def test_blocks_find_the_field_that_register_finds(run):
    folder, fixed, moving, report = run
    assert report["levels"][-1]["solved_blocks"] == 30
    assert report["verdict"]["grade"] == "good"
    assert report == json.loads((folder / "out/report.json").read_text())
    whole = voxflow.register(fixed[1], moving[1], preset="motion", spacing=SPACING).field / SPACING[:, None, None, None]
    assert distances(in_voxels(folder), whole).mean() < 0.05
    assert distances(in_voxels(folder), bend(SHAPE))[INNER].mean() < 0.05
    assert voxflow.evaluate(field_in(folder / "out"), spacing=SPACING)["after"]["folded_voxels"] == 0
    assert sorted(entry.name for entry in (folder / "out").iterdir()) == [
        "field.ome.zarr",
        "report.json",
        "warped.ome.zarr",
        "zarr.json",
    ]


def test_a_pair_that_one_task_holds_gets_the_field_of_register(run, client, tmp_path, monkeypatch):
    # The worker's two tasks would hold only blocks of 32 voxels.
    limited = Capacity("a GPU", is_gpu=True, device_bytes=1 << 30, host_bytes=550 << 20, threads=2)
    monkeypatch.setattr(_registering._Job, "_capacity", limited)
    _, fixed, moving, _ = run
    files = plain_zarr(tmp_path / "fixed", fixed[1]), plain_zarr(tmp_path / "moving", moving[1]), tmp_path / "out"
    assert (limited.block_side({"preset": "motion"}) + 2 * HALO) ** 3 < fixed[1].size
    report = distributed.register(*files, preset="motion", cluster=client, progress=False)
    assert [level["how"] for level in report["levels"]] == ["solved whole"]
    whole = voxflow.register(fixed[1], moving[1], preset="motion").field
    assert np.abs(field_in(tmp_path / "out") - whole).max() <= 1 / 1024


def test_another_library_reads_the_outputs(run):
    folder, _, moving, _ = run
    field, warped = (next(Reader(parse_url(folder / f"out/{name}.ome.zarr"))()) for name in ("field", "warped"))
    assert warped.metadata["channel_names"] == ["vessels", "nuclei"]
    for image, channels in ((field, 3), (warped, 2)):
        assert [level.shape for level in image.data] == [(channels, *SHAPE), (channels, 41, 48, 75)]
        assert image.metadata["axes"][-1] == {"name": "x", "type": "space", "unit": "micrometer"}
        assert image.metadata["coordinateTransformations"][1] == [
            {"type": "scale", "scale": [1, 1, 1, 1]},
            {"type": "translation", "translation": [0, 0, 0.25, 0.25]},
        ]
        fine, coarse = (np.asarray(level) for level in image.data)
        means = fine.reshape(channels, 41, 48, 2, 75, 2).mean((3, 5))
        assert np.abs(coarse - means).max() <= (0.001 if image is field else 0.5)
    expected = voxflow.warp(moving, in_voxels(folder), channel_axis=0, interpolation="linear")
    assert np.abs(np.asarray(warped.data[0]).astype(int) - expected)[:, *INNER].max() <= 1


@pytest.mark.parametrize("least", [np.uint32(0), np.uint64(2**60), np.int32(-1)])
def test_labels_are_not_blended(run, client, tmp_path, least):
    folder = run[0]
    z, y, x = np.indices(SHAPE)
    labels = least + (1000 * (z // 20 + 3 * (y // 24) + 17 * (x // 30))).astype(least.dtype)
    with pytest.warns(voxflow.VoxflowWarning, match="label map"):
        distributed.apply(
            folder / "out", plain_zarr(tmp_path / "labels", labels), tmp_path / "out", block=64, cluster=client
        )
    expected = voxflow.warp(labels, in_voxels(folder), interpolation="label")
    assert np.mean(finest(tmp_path / "out")[0] != expected) < 1e-4


@pytest.mark.parametrize("factor", [1, 2])
def test_an_image_without_an_origin_starts_at_the_corner_of_the_moving_one(run, client, tmp_path, factor):
    ramp = (np.indices((41, 96, 150 // factor), np.float32)[2] + 0.5) * factor - 0.5
    options = {"spacing": SPACING * (1, 1, factor), "unit": "um", "interpolation": "linear", "cluster": client}
    distributed.apply(run[0] / "out", plain_zarr(tmp_path / "ramp", ramp), tmp_path / "out", **options)
    expected = np.arange(150) + in_voxels(run[0])[2]
    assert np.abs(finest(tmp_path / "out")[0] - expected)[INNER].max() < 1e-3


def test_an_image_elsewhere_is_refused(run, client, tmp_path):
    image = ome_zarr(tmp_path / "far", [run[2][0]], [SPACING], [(0, 0, 1000)])
    with pytest.raises(voxflow.DataError, match="far: the field points wholly outside"):
        distributed.apply(run[0] / "out", image, tmp_path / "out", interpolation="linear", cluster=client)


def test_points_go_there_and_back(run, client, tmp_path):
    folder = run[0]
    voxels = np.random.default_rng(0).integers(0, SHAPE, (50, 3))
    options = {"cluster": client, "progress": False}
    moved = distributed.warp_points(voxels, folder / "out", from_="fixed", coordinates="voxel", **options)
    assert np.allclose(moved, voxels + in_voxels(folder)[:, *voxels.T].T, atol=1e-5)
    places = np.vstack([moved * SPACING + MOVING_ORIGIN, [np.nan] * 3])
    back = distributed.warp_points(places, folder / "out", from_="moving", coordinates="physical", **options)
    assert np.allclose(back[:-1], voxels * SPACING, atol=1e-3)
    assert np.isnan(back[-1]).all()

    z, y, x = voxels[0]
    (table := tmp_path / "cells.csv").write_text(f"\ufeffname;x;y;z\r\n=cell;{x};{y};{z}\r\n")
    output = tmp_path / "moved.csv"
    distributed.warp_points(table, folder / "out", from_="fixed", coordinates="voxel", output=output, **options)
    name, *numbers = output.read_text().splitlines()[1].split(",")
    assert name == "'=cell"
    assert np.allclose(np.array(numbers, float), moved[0, ::-1], atol=1e-5)
    with pytest.warns(voxflow.VoxflowWarning, match="1 of 1 points lie beyond"):
        distributed.warp_points([[0, 0, 900]], folder / "out", from_="moving", coordinates="voxel", **options)


def test_a_finished_run_is_not_repeated_and_another_is_refused(run, client, tmp_path):
    folder, fixed, _, report = run
    files = folder / "fixed", folder / "moving", folder / "out"
    again = distributed.register(*files, warped=True, cluster=client, **OPTIONS)
    assert (again["stages"], again["levels"]) == ([], report["levels"])
    with pytest.raises(voxflow.DataError, match="differs in: options"):
        distributed.register(*files, warps=2, cluster=client, **OPTIONS)
    shutil.copytree(files[0], copy := tmp_path / "fixed")
    assert distributed.register(copy, *files[1:], cluster=client, **OPTIONS)["stages"] == []
    plain_zarr(copy / "s0", fixed[::-1], overwrite=True)
    with pytest.raises(voxflow.DataError, match="differs in: fixed"):
        distributed.register(copy, *files[1:], cluster=client, **OPTIONS)
    for taken in (files[0], tmp_path, files[0] / "s0/new"):
        with pytest.raises(voxflow.DataError, match="no output of voxflow|within an input"):
            distributed.register(*files[:2], taken, cluster=client, **OPTIONS)
    with pytest.raises(voxflow.UsageError, match="warps is '-1'"):
        distributed.register(*files[:2], tmp_path / "new", warps=-1, cluster=client, **OPTIONS)
    assert not (tmp_path / "new").exists()


def listening():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return {each.laddr for process in family for each in process.net_connections() if each.status == "LISTEN"}


def test_a_lost_worker_and_a_resume_change_no_bit(run, client, tmp_path):
    files, before = (run[0] / "fixed", run[0] / "moving", tmp_path), listening()
    with distributed.local_cluster(memory="1G") as own:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        assert own.scheduler.address.startswith("tls://")
        [worker] = own.run(os.getpid).values()

        def disturb(stage, done, _):
            if (stage, done) == ("level 0", 4):
                psutil.Process(worker).kill()
            if (stage, done) == ("level 0", 12):
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            distributed.register(*files, cluster=own, **OPTIONS | {"progress": disturb})
    with pytest.raises(voxflow.DataError, match="no finished field"):
        distributed.apply(tmp_path, files[1], tmp_path / "warped")
    seen = []

    def stop_at_the_pyramid(*news):
        seen.append(news)
        if news[0] == "field pyramid 1":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        distributed.register(*files, cluster=client, **OPTIONS | {"progress": stop_at_the_pyramid})
    assert seen[0] == ("level 0", 11, 30)
    assert not any(entry.is_dir() for entry in (tmp_path / "work").iterdir())
    report = distributed.register(*files, cluster=client, **OPTIONS)
    assert ([stage["name"] for stage in report["stages"]], report["levels"]) == (["field pyramid 1"], run[3]["levels"])
    assert field_in(tmp_path).tobytes() == field_in(run[0] / "out").tobytes()


def test_a_turned_specimen_with_empty_space_and_a_changed_part(client, tmp_path):
    shape = (32, 64, 288)
    fixed = np.zeros(shape, np.float32)
    fixed[..., :150] = texture((32, 64, 150))
    moving = fixed.copy()
    moving[:, :40, 90:134] = texture((32, 40, 44), 5)
    files = plain_zarr(tmp_path / "fixed", fixed), plain_zarr(tmp_path / "moving", 3 * np.rot90(moving, axes=(1, 2)))
    with pytest.warns(voxflow.VoxflowWarning, match="verdict"):
        report = distributed.register(*files, tmp_path / "out", block=32, cluster=client, warps=3)
    level = report["levels"][-1]
    assert level["solved_blocks"] < 0.8 * level["blocks"]
    assert level["ranges"][1][1] == pytest.approx(3 * level["ranges"][0][1], rel=0.05)
    assert level["poorest"]
    assert all(64 <= box["start"][2] < 160 for box in level["poorest"])
    z, y, x = np.indices(shape)
    assert distances(field_in(tmp_path / "out"), np.stack([0 * z, 287 - x - y, y - x]))[..., :30].mean() < 0.1
    assert report["folded_voxels"] == voxflow.evaluate(field_in(tmp_path / "out"))["after"]["folded_voxels"] == 0


def test_without_rescaling_a_faint_piece_stays_faint():
    moving = texture((24, 32, 32)) / 4000
    fixed = np.roll(moving, 1, axis=2)

    def shift(gain, rescale):
        return -np.median(voxflow.register(gain * fixed, gain * moving, preset="motion", rescale=rescale).field[2])

    assert shift(1, False) == pytest.approx(1, abs=0.05)
    assert shift(1e-4, True) == pytest.approx(1, abs=0.05)
    assert abs(shift(1e-4, False)) < 0.05


def test_blocks_that_disagree_join_without_a_step(tmp_path):
    lattice = Lattice((70, 40, 33))
    tiling, field = Tiling(lattice.shape, 32), create_level(tmp_path / "field", lattice, 3, np.float32, 32)
    done = set()
    for number in turns(tiling):
        assert done >= set(earlier_neighbours(tiling, number))
        seams, core = Seams(field, tiling, number), tiling.box(number)
        vectors = np.full((3, *seams.box.shape), np.random.default_rng(number).uniform(1, 2), np.float32)
        seams.join(vectors)
        field.write(core, vectors[:, *core.within(seams.box)], slice(None))
        done.add(number)
    joined = field.read(lattice.box)
    assert np.ptp(joined) > 0.5
    assert max(np.abs(np.diff(joined, axis=axis)).max() for axis in range(3)) < 0.2


def test_a_fold_from_joining_is_repaired(run, client, tmp_path, monkeypatch):
    join = Seams.join

    def join_with_a_fold(seams, vectors):
        mismatch = join(seams, vectors)
        if seams.box.start == (0, 0, 31):
            vectors[2, 8:12, 8:12, 1:4] -= 1.5
        return mismatch

    monkeypatch.setattr(Seams, "join", join_with_a_fold)
    report = distributed.register(run[0] / "fixed", run[0] / "moving", tmp_path, cluster=client, **OPTIONS)
    assert "level 0, folds within 6" in [stage["name"] for stage in report["stages"]]
    assert report["folded_voxels"] == 0
    assert voxflow.evaluate(field_in(tmp_path), spacing=SPACING)["after"]["folded_voxels"] == 0


def test_folds_across_faces_are_repaired_alike_after_a_kill(client, tmp_path, monkeypatch):
    lattice = Lattice((16, 32, 96))
    tiling, folded = Tiling(lattice.shape, 16), [0, 1, 2, 5, 6, 7]
    vectors = np.full((3, *lattice.shape), 40, np.float32)
    for start in (14, 32, 90):
        vectors[2, 4:12, 10:22, start - 3 : start] += 3
    assert count_folds(vectors, lattice) > 0

    def repaired(name):
        with claimed(tmp_path / name, {}) as output:
            field = create_level(output.path / "field", lattice, 3, np.float32, 16)
            if not field.read(lattice.box).any():
                field.write(lattice.box, vectors, slice(None))
            assert repair_folds(Runner(lambda: client, False), output, "level", field, tiling, folded) == 0
            return field.read(lattice.box, slice(None))

    result = repaired("at once")
    assert voxflow.evaluate(result)["after"]["folded_voxels"] == 0
    assert np.array_equal(result[..., 45:78], vectors[..., 45:78])
    write = Level.write

    def write_a_part(level, box, values, channel):
        if box == lattice.box:
            return write(level, box, values, channel)
        write(level, box.along(2, box.start[2], box.start[2] + 2), values[..., :2], channel)
        raise voxflow.DataError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(voxflow.DataError, match="full"):
        patch.setattr(Level, "write", write_a_part)
        repaired("killed")
    assert repaired("killed").tobytes() == result.tobytes()


@pytest.mark.parametrize("step", [20, 60])
def test_folds_beyond_repair_do_not_spread_and_are_counted_once(client, tmp_path, step):
    lattice = Lattice((16, 32, 48))
    tiling, vectors = Tiling(lattice.shape, 16), np.zeros((3, *lattice.shape), np.float32)
    vectors[2, ..., :24] = step
    with claimed(tmp_path / "out", {}) as output:
        field = create_level(output.path / "field", lattice, 3, np.float32, 16)
        field.write(lattice.box, vectors, slice(None))
        left = repair_folds(Runner(lambda: client, False), output, "level", field, tiling, [1, 4])
    assert left == voxflow.evaluate(field.read(lattice.box, slice(None)))["after"]["folded_voxels"]
    assert 0 < left <= count_folds(vectors, lattice)
