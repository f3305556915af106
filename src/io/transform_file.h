#pragma once

#include <filesystem>

#include "core/geometry.h"
#include "io/output_file.h"

namespace voxflow {

// As in ITK, a transform takes fixed points to moving points, in LPS millimetres.

/// Whether the name ends in .mat, .tfm or .txt, in any letter case.
bool is_transform_name(const std::filesystem::path& path);

/// An ITK or ANTs linear transform, or a composite of them. Throws a DataError that names the file.
Affine read_transform(const std::filesystem::path& path);

/// Binary for .mat, and text for .tfm and .txt.
void write_transform(Outputs& outputs, const std::filesystem::path& path, const Affine& map);

}  // namespace voxflow
