#pragma once

#include <filesystem>

#include "io/image/image.h"

namespace voxflow {

/// Whether its name is that of a file in one of these formats.
bool has_itk_ending(const std::filesystem::path& path);

/// Through ITK's ImageIO, in a helper process: MINC, MRC, GIPL, VTK, PNG, JPEG, HDF5 and others. Nothing if neither the
/// ending nor the content is of such a format.
std::optional<ImageFile> open_with_itk(const std::filesystem::path& path);

}  // namespace voxflow
