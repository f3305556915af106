#pragma once

#include "io/image/dicom/dicom_series.h"

namespace voxflow {

/// An image with a frame for each set of slices, as rescaled floats. `names_files` is false for a file that was given
/// on its own, which the caller names.
ImageFile open_dicom_volumes(const std::vector<DicomSeries>& volumes, bool names_files, const Warn& warn);

}  // namespace voxflow
