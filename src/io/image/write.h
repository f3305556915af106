#pragma once

#include <filesystem>
#include <string_view>

#include "core/image/image.h"
#include "io/files/output_file.h"
#include "io/image/formats.h"

namespace voxflow {

/// Throws a DataError unless the name has a `written_format`, or is /dev/null.
void check_image_name(const std::filesystem::path& path);

// Each stages `path` in `outputs`, and throws a DataError that names `path` unless every byte was written.

/// As 32-bit floats.
void write_volume(Outputs& outputs, const std::filesystem::path& path, const Volume& volume);
/// In ITK's convention.
void write_field(Outputs& outputs, const std::filesystem::path& path, const Field& field);
/// Likewise, with a record of the alignment that it holds, so that no chain applies that again.
void write_aligned_field(Outputs& outputs, const std::filesystem::path& path, const Field& field,
                         const Affine& alignment);
/// In its own type.
void write_image(Outputs& outputs, const std::filesystem::path& path, const Image& image,
                 const NiftiIntent& intent = {});
void write_text(Outputs& outputs, const std::filesystem::path& path, std::string_view text);

}  // namespace voxflow
