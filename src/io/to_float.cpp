#include "io/to_float.h"

#include "core/large_pages.h"

namespace voxflow {

std::vector<float> channel_as_floats(const ImageHeader& header, const Bytes& voxels, int channel, int frame) {
  std::vector<float> values = zeros_on_large_pages(header.grid.voxels());
  convert_to_floats(header.volume_in(voxels.data(), frame, channel), header.slope, header.intercept, values);
  return values;
}

}  // namespace voxflow
