#pragma once

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// NIfTI-1 or NIfTI-2 in either byte order, compressed or not whatever its name says. A pair is opened by its .hdr.
ImageFile open_nifti(const std::filesystem::path& path, const Warn& warn);

/// The .img of a .hdr, or the .hdr of an .img.
std::filesystem::path nifti_partner(const std::filesystem::path& path);

}  // namespace voxflow
