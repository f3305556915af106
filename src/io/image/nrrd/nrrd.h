#pragma once

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

ImageFile open_nrrd(const std::filesystem::path& path, const Warn& warn);

/// The file that holds the voxels, which may be `path` itself.
std::filesystem::path nrrd_data_file(const std::filesystem::path& path);

std::string nrrd_header(const WrittenImage& image);

}  // namespace voxflow
