#pragma once

#include <filesystem>
#include <vector>

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// The one series of images among `paths`, or the one with that UID. If it repeats each slice, it has frames.
ImageFile open_dicom_image(const std::vector<std::filesystem::path>& paths, const std::string& series_uid,
                           const Warn& warn);

/// Likewise, but several series may be the frames.
ImageFile open_dicom_image_or_phases(const std::vector<std::filesystem::path>& paths, const Warn& warn);

}  // namespace voxflow
