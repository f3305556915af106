#pragma once

#include "io/image/read.h"

namespace voxflow {

struct ImageConversion {
  std::filesystem::path input;
  std::filesystem::path output;
  ReadOptions reading{};
  std::optional<PixelType> type{};  ///< By default the input's.
};

/// Whether it is an image that cannot be taken for a field in some program's convention. False if it cannot be read.
bool is_plain_image(const std::filesystem::path& path, const ReadOptions& reading);

/// Writes the same voxels in another format, or the channel that is chosen. It needs no device.
void convert_image(const ImageConversion& job, const Warn& warn);

}  // namespace voxflow
