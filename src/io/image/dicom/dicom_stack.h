#pragma once

#include "core/error.h"
#include "io/files/file_fault.h"
#include "io/image/dicom/dicom_file.h"

namespace voxflow {

struct DicomStack {
  Grid grid;
  std::vector<std::vector<int>> slices;  ///< The z index of each frame of each file.
};

/// `kinds` is how frames of the two files differ, as a DicomKind names it.
FileFault mixed_kinds(const DicomFile& a, const DicomFile& b, const char* kinds);

/// Orders the frames of a series by their positions. Refuses those that do not form one even grid, which a gantry tilt
/// may shear.
DicomStack stack_slices(const std::vector<DicomFile>& files, const Warn& warn);

/// Likewise for a segmentation, which has a frame for each segment in a slice, and none for an empty slice.
DicomStack stack_sparse_slices(const std::vector<DicomFile>& files);

}  // namespace voxflow
