#pragma once

#include <bit>

#include "core/error.h"
#include "io/image.h"

namespace voxflow {

/// Voxels that lie in one run of bytes, as NIfTI, MetaImage and NRRD keep them.
struct VoxelBlock {
  Bytes stored;  ///< Up to the end of the file.
  bool compressed = false;
  std::size_t skip = 0;  ///< What precedes the voxels, after decompression.
  std::endian byte_order = std::endian::little;
};

/// Refuses a block that is too short for `header`: at once if its size shows that, or else on loading.
ImageFile open_voxel_block(const ImageHeader& header, const VoxelBlock& block, const Warn& warn);

/// The content of the file that a detached header names.
Bytes read_data_file(const std::filesystem::path& file);

}  // namespace voxflow
