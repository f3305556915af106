#pragma once

#include "io/image/dicom/dicom_series.h"

namespace voxflow {

/// Binary segments become a label map of their numbers. Those that overlap, and fractional ones, get a channel each.
/// Only the pixels show an overlap, so they are read at once.
ImageFile open_dicom_segmentation(const DicomSeries& series, bool names_files, const Warn& warn);

}  // namespace voxflow
