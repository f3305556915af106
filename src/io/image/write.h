#pragma once

#include <filesystem>
#include <string_view>

#include "core/image/volume.h"
#include "io/files/output_file.h"
#include "io/image/formats.h"

namespace voxflow {

/// Throws a DataError unless the name has a `written_format`, or is /dev/null.
void check_image_name(const std::filesystem::path& path, Content content = Content::vectors);
/// Likewise unless that format can hold such an image, so that no work is done in vain. An empty name passes.
void check_image_fits(const std::filesystem::path& path, const ImageLayout& layout);

// Each stages `path` in `outputs`, and throws a DataError that names `path` unless every byte was written.

/// In its own type; a field in ITK's convention.
void write_image(Outputs& outputs, const std::filesystem::path& path, const Image& image,
                 const NiftiIntent& intent = {});
/// Likewise, with a record of the alignment that it holds, so that no chain applies that again.
void write_aligned_field(Outputs& outputs, const std::filesystem::path& path, const Field& field,
                         const Affine& alignment);
/// Likewise, marked as a field that `ends_at_border`.
void write_warp(Outputs& outputs, const std::filesystem::path& path, const Field& field);
void write_text(Outputs& outputs, const std::filesystem::path& path, std::string_view text);

}  // namespace voxflow
