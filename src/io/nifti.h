#pragma once

#include "core/error.h"
#include "io/image.h"

namespace voxflow {

/// NIfTI-1 or NIfTI-2 in either byte order, compressed or not whatever its name says.
ImageFile open_nifti(const std::filesystem::path& path, const Warn& warn);

}  // namespace voxflow
