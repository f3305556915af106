#pragma once

#include <functional>

#include "core/image/image.h"
#include "device/device.h"

namespace voxflow {

struct BlockNeeds {
  Size3 halo;
  int planes;      ///< On the device at once.
  int per_buffer;  ///< The most of them in one buffer.
};

/// The floats that `measure` gives for each box of the grid, joined.
Image measured_in_blocks(const Device& device, const Grid& grid, const BlockNeeds& needs,
                         const std::function<Image(const Box&)>& measure);

/// Shares the voxels if the box is the whole image.
inline Image part_of(const Image& image, const Box& box) {
  return box.size == image.grid.size ? image : cropped(image, box);
}

}  // namespace voxflow
