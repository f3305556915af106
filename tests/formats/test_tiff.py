import itertools
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile

from program import FLIP, OBLIQUE, affine, expect, identity, noise, read, refusal, run

STACK = noise((2, 4, 6, 7, 5))
MICRONS = affine((0.5e-3, 0.25e-3, 2e-3))
OME = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2, "TimeIncrement": 3}


def along(axes, values=STACK):
    return values.transpose(["TZYXC".index(axis) for axis in axes])


def save_ome(name, values, axes):
    names = {"Name": [str(channel) for channel in range(values.shape[-1])]}
    metadata = {"axes": axes, "Channel": names, **OME}
    tifffile.imwrite(name, along(axes, values), ome=True, photometric="minisblack", metadata=metadata)


def written(name):
    with tifffile.TiffFile(name) as file:
        series = file.series[0]
        axes = series.axes.replace("S", "C")
        missing = "".join(axis for axis in "TZYXC" if axis not in axes)
        values = series.asarray()[(..., *[None] * len(missing))]
        return values.transpose([(axes + missing).index(axis) for axis in "TZYXC"])


@pytest.mark.parametrize("order", itertools.permutations("TZC"), ids="".join)
def test_every_order_there_and_back(order):
    axes = "".join(order) + "YX"
    save_ome("in.ome.tif", STACK, axes)
    expect(read("in.ome.tif"), STACK, MICRONS, 3)
    tifffile.imwrite("plain.tif", along(axes), photometric="minisblack", metadata={"axes": axes})
    expect(read("plain.tif"), STACK)
    for name in "out.tif", "out.ome.tif":
        run(f"convert in.ome.tif -o {name}")
        np.testing.assert_array_equal(written(name), STACK)
        expect(read(name), STACK, MICRONS, 3)


def test_what_fiji_and_napari_read_of_the_geometry():
    save_ome("in.ome.tif", STACK, "TZCYX")
    run("convert in.ome.tif -o out.tif")
    with tifffile.TiffFile("out.tif") as file:
        wanted = {"unit": "micron", "spacing": 2, "finterval": 3, "mode": "composite", "images": 40}
        assert wanted.items() <= file.imagej_metadata.items()
        assert file.pages[0].get_resolution() == (2, 4)
        # ImageJ reads all pixels in one run from those of the first page.
        assert set(np.diff([page.dataoffsets[0] for page in file.pages])) == {STACK[0, 0, ..., 0].nbytes}
    run("convert in.ome.tif -o out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        assert OME.items() <= tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"].items()


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"])
def test_each_type_keeps_its_values_and_its_place(dtype):
    values = (noise((4, 6, 7), "i2") - (0 if dtype[0] == "u" else 60)).astype(dtype)
    nibabel.save(nibabel.Nifti1Image(values.T, FLIP @ OBLIQUE), "in.nii")
    for name in "out.tif", "out.ome.tif":
        run(f"convert in.nii -o {name}")
        assert written(name).dtype == dtype
        np.testing.assert_array_equal(written(name).squeeze(), values)
        expect(read(name), values, OBLIQUE)


def test_colours_stay_colours():
    values = noise((4, 6, 7, 3), "u1")
    tifffile.imwrite("in.tif", values, photometric="rgb")
    for name in "out.tif", "out.ome.tif":
        run(f"convert in.tif -o {name}")
        with tifffile.TiffFile(name) as file:
            assert file.series[0].axes == "ZYXS"
            np.testing.assert_array_equal(file.asarray(), values)


def test_what_tiff_cannot_hold_is_refused_by_name():
    nibabel.save(nibabel.Nifti1Image(noise((4, 6, 7), "i8"), np.eye(4), dtype="i8"), "in.nii")
    assert "64-bit" in refusal("convert in.nii -o out.tif")
    assert "cannot hold a field" in refusal("register in.nii in.nii -o out.tif")
    assert not Path("out.tif").exists()


@pytest.mark.parametrize("tile", [None, (16, 16)])
@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("dtype", ["u1", "f2"])
def test_planar_and_half_floats(dtype, planar, tile):
    values = (noise((2, 19, 21, 3), "f4") / (1 if dtype == "u1" else -7e4)).astype(dtype)
    axes = "ZYXS" if planar == "contig" else "ZSYX"
    stored = values if planar == "contig" else values.transpose(0, 3, 1, 2)
    layout = {"planarconfig": planar, "tile": tile, "rowsperstrip": 4, "byteorder": ">", "compression": "zlib"}
    tifffile.imwrite("in.tif", stored, photometric="rgb", metadata={"axes": axes}, **layout)
    expect(read("in.tif"), values)


@pytest.mark.parametrize("bits", [1, 2, 4, 10, 12, 14, 24])
@pytest.mark.parametrize("tile", [None, (16, 16)])
def test_packed_samples(bits, tile):
    values = np.random.default_rng(bits).integers(0, 2**bits, (19, 21))
    width = 21 if tile is None else 16
    padded = np.pad(values, ((0, 13), (0, 11))) if tile else values
    blocks = [padded[y : y + 16, x : x + 16] for y in (0, 16) for x in (0, 16)] if tile else [values]
    digits = [(block[..., None] >> np.arange(bits)[::-1] & 1).reshape(-1, width * bits) for block in blocks]
    rows = [np.packbits(block.astype("u1"), axis=1).tobytes() for block in digits]
    # tifffile stores compressed blocks as it gets them, so they are passed off as such.
    options = {"shape": values.shape, "dtype": "u1", "tile": tile, "byteorder": ">", "compression": "zlib"}
    tifffile.imwrite("in.tif", iter(rows), metadata=None, **options)
    with tifffile.TiffFile("in.tif", mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(bits)
        file.pages[0].tags["Compression"].overwrite(1)
    expect(read("in.tif"), values)


def test_a_compression_that_is_lacking_is_named():
    tifffile.imwrite("in.tif", noise((6, 7)))
    with tifffile.TiffFile("in.tif", mode="r+b") as file:
        file.pages[0].tags["Compression"].overwrite(34712)
    said = refusal("convert in.tif -o out.nii")
    assert "JPEG 2000" in said and "damaged" not in said


def test_one_of_several_ome_images_is_chosen():
    positions = [noise((5, 6, 7)), noise((2, 8, 9), "f4")]
    with tifffile.TiffWriter("in.ome.tif") as file:
        for name, values in zip(["left", "right"], positions, strict=True):
            file.write(values, metadata={"axes": "ZYX", "Name": name, **OME})
    assert '1  9 x 8 x 2, "right"' in refusal("convert in.ome.tif -o out.nii")
    for uid, number in ("0", 0), ("1", 1), ("right", 1), ("Image:0", 0):
        found = read(f"in.ome.tif --uid {uid}")
        expect(found, positions[number], MICRONS)
        assert not found.said
    assert "no single OME image 2" in refusal("convert in.ome.tif --uid 2 -o out.nii")


def test_an_ome_image_is_chosen_among_the_files_of_a_folder():
    Path("set").mkdir()
    pixels = '<Pixels DimensionOrder="XYZCT" SizeX="7" SizeY="6" SizeZ="5" SizeC="1" SizeT="1">'
    images = "".join(
        f'<Image>{pixels}<TiffData PlaneCount="5"><UUID FileName="{n}.tif">{n}</UUID></TiffData></Pixels></Image>'
        for n in range(2)
    )
    for n in range(2):
        description = f'<OME UUID="{n}">{images}</OME>'
        tifffile.imwrite(f"set/{n}.tif", noise((5, 6, 7)) + n, description=description, metadata=None)
    expect(read("set --uid 1"), noise((5, 6, 7)) + 1)
    expect(read("set/1.tif"), noise((5, 6, 7)) + 1)


def save_pages(pages, **options):
    tifffile.imwrite("in.tif", pages.reshape(-1, 6, 7), photometric="minisblack", metadata=None, **options)


def save_scanimage(pages, first=1, **settings):
    settings = {"hChannels_channelSave": "[1;2;3;4;5]", "hRoiManager_scanFrameRate": 10, **settings}
    settings["hRoiManager_imagingFovUm"] = "[0 0;3.5 0;3.5 1.5;0 1.5]"
    software = "\n".join(f"SI.{key.replace('_', '.')} = {value}" for key, value in settings.items())
    save_pages(pages, software=software, description=f"frameNumberAcquisition = {first}")


def test_scanimage():
    save_scanimage(along("TZCYX")[:, 0], hStackManager_enable="false", hStackManager_numSlices=4)
    expect(read("in.tif"), STACK[:, :1], time_step=0.1)
    stack = {"hStackManager_actualNumSlices": 4, "hStackManager_actualStackZStepSize": 2}
    save_scanimage(along("ZTCYX"), hStackManager_framesPerSlice=6, hScan2D_logAverageFactor=3, **stack)
    expect(read("in.tif"), STACK, MICRONS)
    fast = {"hFastZ_enable": "true", "hFastZ_numDiscardFlybackFrames": 1, **stack}
    with_flyback = np.pad(along("TZCYX"), [(0, 0), (0, 1), (0, 0), (0, 0), (0, 0)])
    save_scanimage(with_flyback, **fast)
    expect(read("in.tif"), STACK, MICRONS, 0.5)
    save_scanimage(with_flyback, first=3, **fast)
    assert "starts within a volume" in refusal("convert in.tif -o out.nii")


@pytest.mark.parametrize("order", itertools.permutations("TZC"), ids="".join)
def test_fluoview(order):
    axes = "".join(order) + "YX"
    steps = {"X": (0.5, "um"), "Y": (0.25, "um"), "Z": (2, "um"), "T": (3000, "ms"), "C": (1, "")}
    header = np.zeros(1, np.dtype(tifffile.TIFF.MM_HEADER))
    for place, axis in enumerate(axes[::-1]):
        header["Dimensions"][0, place] = (axis.replace("C", "Ch"), STACK.shape["TZYXC".index(axis)], 0, *steps[axis])
    save_pages(along(axes), extratags=[(34361, "B", header.nbytes, header.tobytes(), True)])
    expect(read("in.tif"), STACK, MICRONS, 3)


def test_lsm():
    fields = np.dtype(tifffile.TIFF.CZ_LSMINFO)
    header = np.zeros(1, fields)
    sizes = {"DimensionZ": 4, "DimensionTime": 2, "VoxelSizeX": 5e-7, "VoxelSizeY": 2.5e-7, "VoxelSizeZ": 2e-6}
    for key, value in {"TimeIntervall": 3, "ScanType": 6, **sizes}.items():
        header[key] = value
    tags = [(34412, "B", header.nbytes, header.tobytes(), True)]
    pages = along("TZCYX").reshape(8, 5, 6, 7)
    tifffile.imwrite("in.lsm", pages, photometric="minisblack", planarconfig="separate", metadata=None, extratags=tags)
    expect(read("in.lsm"), STACK, MICRONS, 3)


def test_apply_warps_every_channel_into_a_tiff():
    save_ome("in.ome.tif", STACK, "TCZYX")
    run(f"apply {identity()} in.ome.tif --reference in.ome.tif --interpolation nearest -o out.tif")
    np.testing.assert_array_equal(written("out.tif"), STACK)
