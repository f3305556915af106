#pragma once

#include <vector>

#include "io/image/image.h"

namespace voxflow {

/// Two neighbouring axes that a file has in the other order than an ImageLayout.
struct AxisSwap {
  std::size_t run;   ///< The values that lie together within both.
  std::size_t fast;  ///< The size of the axis that is the faster one in the file.
  std::size_t slow;
};

/// The image, with these axes put in order as it is loaded.
ImageFile with_swapped_axes(ImageFile image, const std::vector<AxisSwap>& swaps);

}  // namespace voxflow
