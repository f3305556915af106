"""Writes DICOM files with pydicom. Slices have 6 rows and 8 columns, and lie on `GRID`."""

from pathlib import Path

import numpy as np
import pydicom

from program import TURN, affine

GRID = affine((0.5, 0.75, 2), (10, -20, 30), TURN)


def item(**tags):
    data = pydicom.Dataset()
    for key, value in tags.items():
        setattr(data, key, value)
    return data


def decimals(values):
    return [f"{value:.8f}" for value in values]


def position(z, grid=GRID):
    return {"ImagePositionPatient": decimals((grid @ [0, 0, z, 1])[:3])}


def orientation(grid=GRID):
    return {"ImageOrientationPatient": decimals((grid[:3, :2] / [0.5, 0.75]).T.ravel())}


def plane(z, grid=GRID):
    return {**position(z, grid), **orientation(grid), "PixelSpacing": [0.75, 0.5], "SliceThickness": 2}


def groups(heights, segments=None):
    measures = item(PixelSpacing=[0.75, 0.5], SliceThickness=2)
    shared = item(PixelMeasuresSequence=[measures], PlaneOrientationSequence=[item(**orientation())])
    frames = [item(PlanePositionSequence=[item(**position(z))]) for z in heights]
    for frame, segment in zip(frames, segments or [], strict=False):
        frame.SegmentIdentificationSequence = [item(ReferencedSegmentNumber=segment)]
    return {
        "NumberOfFrames": len(frames),
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": frames,
    }


def dataset(pixels=None, sop_class="4", **tags):
    """A tag given as None is left out."""
    basics = {"SOPClassUID": "1.2.840.10008.5.1.4.1.1." + sop_class, "SOPInstanceUID": pydicom.uid.generate_uid()}
    basics |= {"Modality": "MR", "SeriesInstanceUID": "2.25.1"}
    if pixels is not None:
        bits = 8 * pixels.itemsize
        basics |= {"Rows": 6, "Columns": 8, "SamplesPerPixel": 1, "PhotometricInterpretation": "MONOCHROME2"}
        basics |= {"BitsAllocated": bits, "BitsStored": bits, "HighBit": bits - 1, "PixelRepresentation": 0}
        basics["PixelData"] = np.ascontiguousarray(pixels).tobytes()
    data = item(**{key: value for key, value in (basics | tags).items() if value is not None})
    data.file_meta = pydicom.dataset.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    return data


def save(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    data.save_as(name, enforce_file_format=True)
    return name


def save_slices(prefix, volume, grid=GRID, **tags):
    for z, pixels in enumerate(volume):
        save(f"{prefix}{z}.dcm", dataset(pixels, **plane(z, grid), **tags))
