#include "io/to_float.h"

#include <sys/mman.h>

namespace voxflow {
namespace {

/// Faulting in small pages would take longer than the conversion.
std::vector<float> zeros_on_large_pages(std::size_t count) {
  std::vector<float> values;
  values.reserve(count);
  constexpr std::size_t large_page = 2 << 20;
  void* start = values.data();
  std::size_t size = count * sizeof(float);
  if (std::align(large_page, large_page, start, size) != nullptr) {
    madvise(start, size / large_page * large_page, MADV_HUGEPAGE);
  }
  values.resize(count);
  return values;
}

}  // namespace

std::vector<float> channel_as_floats(const ImageHeader& header, const Bytes& voxels, int channel, int frame) {
  std::vector<float> values = zeros_on_large_pages(header.grid.voxels());
  convert_to_floats(header.volume_in(voxels.data(), frame, channel), header.slope, header.intercept, values);
  return values;
}

}  // namespace voxflow
