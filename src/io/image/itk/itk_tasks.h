#pragma once
// ITK's readers may crash or loop on a damaged file, so they run in a helper process.

#include <filesystem>
#include <optional>

#include "io/image/itk/itk_module.h"

namespace voxflow {

/// Without a reader's name, the one that recognises the file reads it; nothing if there is none.
std::optional<ItkHeader> read_itk_header(const std::filesystem::path& path, const std::string& reader);

std::vector<std::byte> read_itk_voxels(const std::filesystem::path& path, const std::string& reader, std::size_t bytes);

}  // namespace voxflow
