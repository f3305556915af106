#pragma once

#include <optional>
#include <string>

#include "core/image.h"

namespace voxflow {

/// What a NIfTI header says that its values mean. The other formats have no place for it.
struct NiftiIntent {
  std::optional<int> code{};  ///< By default none for one channel, and a vector (1007) for several.
  std::string name{};
  float parameter = 0;
};

/// Whether NIfTI keeps these channels together, as RGB or RGBA.
bool is_nifti_colour(const ImageLayout& layout);

// The bytes that precede the voxels, as ITK writes them. Several channels are a vector or a tensor in each voxel.

/// The channels follow one after the other, unless they are colours.
std::string nifti_header(const ImageLayout& layout, const NiftiIntent& intent);
/// The channels are interleaved.
std::string metaimage_header(const ImageLayout& layout);
/// The channels are interleaved.
std::string nrrd_header(const ImageLayout& layout);

}  // namespace voxflow
