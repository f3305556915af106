#pragma once

#include <vector>

#include "io/image.h"

namespace voxflow {

/// Single-page files whose names differ in one number, which gives their order. A missing number is refused.
ImageFile open_tiff_slices(const std::vector<std::filesystem::path>& paths);

}  // namespace voxflow
