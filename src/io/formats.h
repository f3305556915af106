#pragma once

#include <filesystem>
#include <string>

#include "core/error.h"
#include "io/image.h"

namespace voxflow {

/// In lower case, and with the extension before a final ".gz": ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// Reads the header of a file or folder in any format. Faults and warnings do not name `path`.
ImageFile open_image(const std::filesystem::path& path, const std::string& series_uid, const Warn& warn);

/// Whether reading `input` reads `file`, under that name or another.
bool is_read_with(const std::filesystem::path& input, const std::filesystem::path& file);

}  // namespace voxflow
