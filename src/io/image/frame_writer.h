#pragma once

#include <optional>

#include "core/image/image.h"
#include "io/files/output_file.h"
#include "io/image/formats.h"
#include "os/scratch_file.h"

namespace voxflow {

/// All channels of one frame, from where the file stands. They lie in its voxels or in its slices.
void write_frame(const Descriptor& file, const WrittenImage& image, int frame, ChannelOrder order);

/// Writes a 4D image one frame at a time, in any order. Each function throws a DataError that names the file.
class FrameWriter {
 public:
  /// Stages `path` in `outputs`.
  FrameWriter(Outputs& outputs, std::filesystem::path path, const ImageLayout& layout);

  /// `image` has the layout's grid and channels, and is converted to its type. Returns how many values did not fit it.
  std::size_t write(int frame, const Image& image);
  /// After the last frame, and before the outputs are committed.
  void finish();

 private:
  std::size_t frame_bytes() const { return layout_.grid.voxels() * layout_.channels * pixel_bytes(layout_.type); }

  std::filesystem::path path_;
  ImageLayout layout_;
  ChannelOrder order_;
  std::string header_;
  std::optional<Descriptor> file_;
  std::optional<ScratchFile> uncompressed_;  ///< A gzip file can only be written in order.
};

}  // namespace voxflow
