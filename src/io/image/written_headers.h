#pragma once

#include <optional>
#include <string>

#include "core/image/image.h"

namespace voxflow {

/// What a NIfTI header says that its values mean. The other formats have no place for it.
struct NiftiIntent {
  std::optional<int> code{};  ///< Without it, the whole intent follows from the layout.
  std::string name{};
  float parameter = 0;
};

/// Whether NIfTI keeps these channels together, as RGB or RGBA.
bool is_nifti_colour(const ImageLayout& layout);

/// What a header must say of the layout's values. Plain channels need a word only if they would pass for vectors.
Quantity written_quantity(const ImageLayout& layout);

// The bytes that precede the voxels, as ITK writes them. `remark` is one line of at most 79 characters.

/// The channels follow one after the other, unless they are colours.
std::string nifti_header(const ImageLayout& layout, NiftiIntent intent, std::string_view remark = {});
/// The channels are interleaved.
std::string metaimage_header(const ImageLayout& layout, std::string_view remark = {});
/// The channels are interleaved.
std::string nrrd_header(const ImageLayout& layout, std::string_view remark = {});

}  // namespace voxflow
