#pragma once

#include <bit>

#include "core/error.h"
#include "io/files/input_file.h"
#include "io/files/unpacked_copy.h"
#include "io/image/image.h"

namespace voxflow {

/// Voxels that lie in one run of bytes, as NIfTI, MetaImage and NRRD keep them.
struct VoxelBlock {
  InputFile stored;  ///< Up to the end of the file.
  bool compressed = false;
  std::size_t skip = 0;  ///< What precedes the voxels, after decompression.
  std::endian byte_order = std::endian::little;
};

/// Refuses a block that is too short for `header`: at once if its size shows that, or else on loading.
ImageFile open_voxel_block(const ImageHeader& header, const VoxelBlock& block, const Warn& warn);

/// Loads the frames of an image one at a time, in any order, and keeps none in memory. Only an image that is no
/// voxel block is held whole.
class FrameLoader {
 public:
  FrameLoader(ImageFile image, std::filesystem::path scratch_folder);

  /// Of a compressed block, into `scratch_folder`; at the latest, the first load does it. Damage may show only when
  /// the last frame is loaded.
  void start_unpacking();
  Bytes load(int frame);

 private:
  /// Of the voxels, in bytes.
  Bytes part(std::size_t start, std::size_t size);

  ImageFile image_;
  std::filesystem::path scratch_folder_;
  std::unique_ptr<UnpackedCopy> unpacked_;
  bool is_verified_ = false;
  Bytes whole_;
};

/// The file that a detached header names.
InputFile open_data_file(const std::filesystem::path& file);

}  // namespace voxflow
