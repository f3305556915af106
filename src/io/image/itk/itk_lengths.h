#pragma once

#include <filesystem>

#include "io/image/image.h"

namespace voxflow {

/// Refuses a truncated file in the formats for which ITK's reader would make up the missing voxels.
void require_whole_file(const std::filesystem::path& path, std::string_view reader, const ImageLayout& layout);

}  // namespace voxflow
