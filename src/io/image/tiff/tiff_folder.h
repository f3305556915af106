#pragma once

#include <vector>

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// A set of OME files, or single-page files whose names differ in one number, which gives their order. A missing file
/// is refused. `uid` chooses among several OME images.
ImageFile open_tiff_slices(const std::vector<std::filesystem::path>& paths, const std::string& uid, const Warn& warn);

}  // namespace voxflow
