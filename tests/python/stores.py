"""Stored volumes and a cluster within this process, for the tests of voxflow.distributed."""

import numpy as np
import zarr
from dask.distributed import Client
from scipy import ndimage


def client_in_process():
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, threads_per_worker=2, **loopback) as started:
        yield started


def texture(shape, seed=0):
    """With detail on every scale, from 0 to about 4000."""
    noise = np.random.default_rng(seed).normal(size=(3, *shape)).astype(np.float32)
    layers = [ndimage.gaussian_filter(own, sigma) for own, sigma in zip(noise, (1.2, 3, 6), strict=True)]
    return np.clip(2000 + 250 * sum(layer / layer.std() for layer in layers), 1, None)


def bend(shape):
    """A field in voxels."""
    z, y, x = np.indices(shape, np.float32)
    return np.stack([0.8 * np.sin(x / 25), 1.5 * np.sin(x / 30 + z / 40), 2 * np.cos(y / 30)])


def pulled(moving, field):
    return ndimage.map_coordinates(moving, np.indices(field.shape[1:]) + field, order=3, mode="nearest")


def plain_zarr(path, values, **options):
    zarr.create_array(path, data=values, **options)
    return path


def ome_zarr(path, levels, spacings, origins=None, version="0.5", axes="zyx", unit="micrometer", **extra):
    group = zarr.create_group(path, zarr_format=3 if version == "0.5" else 2)
    datasets, others = [], len(axes) - 3
    for number, values in enumerate(levels):
        group.create_array(f"s{number}", data=values)
        transforms = [{"type": "scale", "scale": [1] * others + list(spacings[number])}]
        if origins:
            transforms.append({"type": "translation", "translation": [0] * others + list(origins[number])})
        datasets.append({"path": f"s{number}", "coordinateTransformations": transforms})
    kinds = {"t": {"type": "time"}, "c": {"type": "channel"}}
    described = [{"name": name, **kinds.get(name, {"type": "space", "unit": unit})} for name in axes]
    image = {"axes": described, "datasets": datasets}
    if version == "0.5":
        group.attrs["ome"] = {"version": version, "multiscales": [image], **extra}
    else:
        group.attrs.update({"multiscales": [image | {"version": version}], **extra})
    return path


def finest(path):
    return zarr.open_array(path / "0", mode="r")[...]


def field_in(folder):
    return finest(folder / "field.ome.zarr")


def distances(one, other):
    return np.linalg.norm(one - other, axis=0)
