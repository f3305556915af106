#pragma once

#include <filesystem>

#include "core/chain.h"
#include "io/files/output_file.h"

namespace voxflow {

// As in ITK, a transform takes fixed points to moving points, in LPS millimetres.

/// Whether the name ends in .mat, .tfm or .txt, in any letter case.
bool is_transform_name(const std::filesystem::path& path);

/// The same, or in .h5 or .hdf5, which are only read.
bool is_itk_transform_file(const std::filesystem::path& path);

/// An ITK or ANTs transform, or the parts of a composite. Throws a DataError that names the file.
Chain read_transform_parts(const std::filesystem::path& path);

/// Likewise, but refuses a field.
Affine read_transform(const std::filesystem::path& path);

/// Binary for .mat, and text for .tfm and .txt.
void write_transform(Outputs& outputs, const std::filesystem::path& path, const Affine& map);

}  // namespace voxflow
