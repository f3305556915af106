import json

import h5py
import numpy as np
import pytest
import tensorstore
import zarr
from stores import bend, client_in_process, distances, field_in, finest, ome_zarr, plain_zarr, pulled, texture

import voxflow
from voxflow import distributed
from voxflow.distributed._geometry import Box, Lattice
from voxflow.distributed._outputs import claimed
from voxflow.distributed._pyramids import means
from voxflow.distributed._volumes import open_volume

client = pytest.fixture(scope="module")(client_in_process)

VALUES = np.arange(6 * 8 * 10, dtype=np.uint16).reshape(6, 8, 10)
PART = Box((1, 2, 3), (5, 7, 9))


def n5(path, values, **attributes):
    metadata = {"blockSize": [4] * 3, "compression": {"type": "gzip"}, **attributes}
    spec = {"driver": "n5", "kvstore": {"driver": "file", "path": str(path)}, "metadata": metadata}
    tensorstore.open(spec, create=True, dtype=values.dtype, shape=values.T.shape).result().write(values.T).result()


def hdf5(path, values, **attributes):
    with h5py.File(path, "a") as file:
        file.create_dataset("scan/data", data=values).attrs.update(attributes)
    return path


def assert_holds_values(volume, channel=0):
    assert np.array_equal(volume.levels[0].read(PART, channel), VALUES[PART.slices])


def test_ome_zarr_with_time_channels_and_a_shared_transformation(tmp_path):
    values = np.zeros((2, 3, *VALUES.shape), ">u2")
    values[1, 2] = VALUES
    path = ome_zarr(tmp_path / "a", [values], [(3, 2, 1)], [(10, 20, 30)], "0.4", "tczyx")
    group = zarr.open_group(path)
    shared = {"coordinateTransformations": [{"type": "scale", "scale": [1, 1, 2, 2, 2]}]}
    group.attrs["multiscales"] = [group.attrs["multiscales"][0] | shared]
    volume = open_volume(path, time=1)
    assert (volume.lattice, volume.unit) == (Lattice((6, 8, 10), (6, 4, 2), (20, 40, 60)), "micrometer")
    assert_holds_values(volume, volume.channel("2"))
    with pytest.raises(voxflow.UsageError, match="2 time points"):
        open_volume(path)
    with pytest.raises(voxflow.UsageError, match="has 3 channels"):
        volume.channel(None)


def test_plain_zarr_goes_by_the_names_of_its_axes(tmp_path):
    assert_holds_values(open_volume(plain_zarr(tmp_path / "a", VALUES.T, dimension_names=tuple("xyz"))))
    values, names = np.stack([0 * VALUES, VALUES]).T, ["X", "Y", "Z", "channel"]
    assert_holds_values(open_volume(plain_zarr(tmp_path / "words", values, dimension_names=names)), 1)
    xarray = {"zarr_format": 2, "attributes": {"_ARRAY_DIMENSIONS": names}}
    assert_holds_values(open_volume(plain_zarr(tmp_path / "xarray", values, **xarray)), 1)
    with pytest.raises(voxflow.DataError, match="angle: it has an axis that is neither"):
        open_volume(plain_zarr(tmp_path / "angle", values, dimension_names=[*"xyz", "angle"]))
    assert_holds_values(open_volume(plain_zarr(tmp_path / "depth", VALUES, dimension_names=["depth", "y", "x"])))
    with pytest.raises(voxflow.DataError, match="odd: its axes .* not in the usual order"):
        open_volume(plain_zarr(tmp_path / "odd", values, dimension_names=["depth", "y", "x", "channel"]))
    volume = open_volume(plain_zarr(tmp_path / "b", VALUES, zarr_format=2, order="F"), spacing=(3, 2, 1), unit="µm")
    assert (volume.lattice.spacing, volume.unit) == ((3, 2, 1), "micrometer")
    assert_holds_values(volume)


def test_a_given_spacing_is_used_or_said_to_be_unused(tmp_path):
    given = {"spacing": (3, 2, 1), "unit": "um"}
    volume = open_volume(ome_zarr(tmp_path / "a", [VALUES], [(1, 1, 1)], unit=None), **given)
    assert (volume.lattice.spacing, volume.unit) == ((3, 2, 1), "micrometer")
    with pytest.warns(voxflow.VoxflowWarning, match="b: it states the voxel size"):
        assert open_volume(ome_zarr(tmp_path / "b", [VALUES], [(1, 1, 1)]), **given).lattice.spacing == (1, 1, 1)


def test_n5_with_levels(tmp_path):
    n5(tmp_path / "s0", VALUES)
    n5(tmp_path / "s1", VALUES[:, ::2, ::2], downsamplingFactors=[2, 2, 1])
    (tmp_path / "attributes.json").write_text(json.dumps({"pixelResolution": {"dimensions": [1, 2, 3], "unit": "nm"}}))
    volume = open_volume(tmp_path)
    assert [level.lattice for level in volume.levels] == [
        Lattice((6, 8, 10), (3, 2, 1)),
        Lattice((6, 4, 5), (3, 4, 2), (0, 1, 0.5)),
    ]
    assert volume.unit == "nanometer"
    assert_holds_values(volume)


def test_n5_with_channels_before_z_as_in_imagej(tmp_path):
    n5(tmp_path, np.stack([0 * VALUES, VALUES], 1), axes=list("xycz"), resolution=[2, 3, 1, 5], blockSize=[4] * 4)
    volume = open_volume(tmp_path)
    assert volume.lattice == Lattice((6, 8, 10), (5, 3, 2))
    assert_holds_values(volume, 1)


def test_hdf5(tmp_path):
    path = hdf5(tmp_path / "a.h5", VALUES.astype(">u2"), element_size_um=[3, 2, 1])
    assert open_volume(path).lattice.spacing == (3, 2, 1)
    assert_holds_values(open_volume(path))
    with h5py.File(path, "a") as file:
        file["other"] = VALUES[::-1]
    with pytest.raises(voxflow.DataError, match="2 volumes; name one of .*a.h5/other, .*a.h5/scan/data"):
        open_volume(path)
    assert_holds_values(open_volume(path / "scan/data"))
    tags = json.dumps({"axes": [{"key": key} for key in "zyxc"]})
    assert_holds_values(open_volume(hdf5(tmp_path / "b.h5", np.stack([0 * VALUES, VALUES], -1), axistags=tags)), 1)


def test_a_path_may_lead_through_a_parent_folder(tmp_path, monkeypatch):
    plain_zarr(tmp_path / "a", VALUES)
    (tmp_path / "scripts").mkdir()
    monkeypatch.chdir(tmp_path / "scripts")
    assert_holds_values(open_volume("../a"))


def test_an_external_link_of_hdf5_leads_to_its_own_file(tmp_path):
    hdf5(tmp_path / "later.h5", VALUES)
    with h5py.File(hdf5(tmp_path / "master.h5", 0 * VALUES), "a") as file:
        file["later"] = h5py.ExternalLink("later.h5", "/scan/data")
    assert_holds_values(open_volume(tmp_path / "master.h5/later"))


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "text").write_text("no volume")
    plain_zarr(tmp_path / "slice", VALUES[0])
    ome_zarr(tmp_path / "flat", [VALUES], [(0, 1, 1)])
    ome_zarr(tmp_path / "old", [VALUES], [(1, 1, 1)], version="0.3")
    ome_zarr(tmp_path / "unit", [VALUES], [(1, 1, 1)], unit="ell")
    zarr.create_group(tmp_path / "bare", attributes={"ome": {"multiscales": [{}]}})
    zarr.create_group(tmp_path / "plate").create_group("A")
    (plain_zarr(tmp_path / "cut", VALUES) / "c/0/0/0").write_bytes(b"short")
    causes = {"absent": "no such", "text": "not Zarr", "slice": "shape is", "flat": "positive", "old": "0.3"}
    for name, cause in (causes | {"unit": "ell", "bare": "malformed", "plate": "members: A", "cut": "c/0/0/0"}).items():
        with pytest.raises(voxflow.DataError, match=f"{name}.*{cause}"):
            open_volume(tmp_path / name).levels[0].read(PART)


def test_chunks_that_are_whole_slices_get_a_warning(tmp_path):
    with pytest.warns(voxflow.VoxflowWarning, match=r"shape \(1, 2, 2048\)"):
        open_volume(plain_zarr(tmp_path / "a", np.ones((2, 2, 2048)), chunks=(1, 2, 2048)))


def test_a_spacing_on_one_side_only_is_refused(tmp_path):
    files = ome_zarr(tmp_path / "a", [VALUES], [(1, 1, 1)]), plain_zarr(tmp_path / "b", VALUES), tmp_path / "out"
    with pytest.raises(voxflow.DataError, match="b: it states no voxel size"):
        distributed.register(*files)
    with pytest.raises(voxflow.DataError, match="b: its unit is not stated"):
        distributed.register(*files, spacing=(1, 1, 1))


def test_an_output_has_one_writer_and_a_version(tmp_path):
    with claimed(tmp_path, {}) as output:
        with pytest.raises(voxflow.DataError, match="another run"), claimed(tmp_path, {}):
            pass
        output.keep(format_version=2)
    with pytest.raises(voxflow.DataError, match="format_version is 2"), claimed(tmp_path, {}):
        pass


def test_a_finished_run_does_not_pass_for_another_unit_or_without_its_field(client, tmp_path):
    files = *[plain_zarr(tmp_path / "a", texture((16, 16, 16)))] * 2, tmp_path / "out"
    options = {"preset": "motion", "spacing": (1, 1, 1), "cluster": client}
    distributed.register(*files, unit="um", **options)
    with pytest.raises(voxflow.DataError, match="differs in: fixed"):
        distributed.register(*files, unit="mm", **options)
    (files[2] / "field.ome.zarr").rename(tmp_path / "moved")
    with pytest.raises(voxflow.DataError, match="no finished field"):
        distributed.register(*files, unit="um", **options)


def test_points_in_metres_are_not_rounded_to_whole_voxels(client, tmp_path):
    files = *[ome_zarr(tmp_path / "a", [texture((16, 16, 16))], [[1e-6] * 3], unit="meter")] * 2, tmp_path / "out"
    distributed.register(*files, preset="motion", cluster=client)
    (table := tmp_path / "cells.csv").write_text("x,y,z\n5.2e-6,6.3e-6,7.4e-6\n")
    with pytest.raises(voxflow.UsageError, match="six decimals"):
        distributed.warp_points(table, files[2], from_="fixed", coordinates="physical", output=tmp_path / "moved.csv")


def test_means_pass_over_missing_voxels():
    values = np.array([[[1, 3, np.nan, 8, np.nan, np.nan, 5]]])
    assert np.array_equal(means(values, (1, 1, 2)), [[[2, 8, np.nan, 5]]], equal_nan=True)


def test_a_stored_pyramid_serves_as_far_as_it_suits(client, tmp_path):
    """The fixed one halves all axes, and the moving one never z. The field stops a level early."""
    shape = (48, 96, 128)
    moving = texture(shape)
    fixed = pulled(moving, bend(shape))
    ome_zarr(tmp_path / "fixed", [fixed, means(fixed, (2, 2, 2))], [(1, 1, 1), (2, 2, 2)], [(0, 0, 0), (0.5,) * 3])
    ome_zarr(tmp_path / "moving", [moving, 0 * moving[:, ::2, ::2]], [(1, 1, 1), (1, 2, 2)])
    options = {"preset": "motion", "finest_level": 1, "block": 32, "warped": True, "cluster": client}
    report = distributed.register(tmp_path / "fixed", tmp_path / "moving", tmp_path / "out", **options)
    assert [stage["name"] for stage in report["stages"]][:3] == ["moving pyramid 1", "level 1, whole", "warp"]
    truth = np.stack([means(component, (2, 2, 2)) for component in bend(shape)])
    assert distances(field_in(tmp_path / "out"), truth)[3:-3, 3:-3, 3:-3].mean() < 0.15
    warped = finest(tmp_path / "out/warped.ome.zarr")[0]
    assert np.abs(warped - fixed)[4:-4, 4:-4, 4:-4].mean() < 0.15 * np.abs(moving - fixed).mean()
