#include "io/image/nrrd/axis_swap.h"

#include <cstring>

namespace voxflow {
namespace {

Bytes swapped_axes(const Bytes& stored, const AxisSwap& swap, std::size_t value_bytes) {
  const std::size_t run = swap.run * value_bytes;
  Bytes result(stored.size());
  for (std::size_t start = 0; start < stored.size(); start += run * swap.fast * swap.slow) {
    for (std::size_t slow = 0; slow < swap.slow; ++slow) {
      for (std::size_t fast = 0; fast < swap.fast; ++fast) {
        std::memcpy(result.data() + start + (fast * swap.slow + slow) * run,
                    stored.data() + start + (slow * swap.fast + fast) * run, run);
      }
    }
  }
  return result;
}

}  // namespace

ImageFile with_swapped_axes(ImageFile image, const std::vector<AxisSwap>& swaps) {
  for (const AxisSwap& swap : swaps) {
    image.load = [load = std::move(image.load), swap, type = image.header.type] {
      return swapped_axes(load(), swap, pixel_bytes(type));
    };
  }
  return image;
}

}  // namespace voxflow
