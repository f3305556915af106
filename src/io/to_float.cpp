#include "io/to_float.h"

#include <sys/mman.h>

#include <cstring>

namespace voxflow {
namespace {

template <typename Pixel>
Pixel unaligned(const std::byte* pixels, std::size_t index) {
  Pixel pixel;
  std::memcpy(&pixel, pixels + index * sizeof pixel, sizeof pixel);
  return pixel;
}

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

void convert_to_floats(const std::byte* pixels, PixelType type, std::size_t stride, double slope, double intercept,
                       std::span<float> values) {
  visit_pixel_type(type, [=]<typename Pixel>(Pixel) {
    if (slope == 1 && intercept == 0) {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = unaligned<Pixel>(pixels, at * stride);
    } else {
      for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = slope * unaligned<Pixel>(pixels, at * stride) + intercept;
      }
    }
  });
}

std::vector<float> channel_as_floats(const ImageHeader& header, const Bytes& voxels, int channel) {
  std::vector<float> values = zeros_on_large_pages(header.grid.voxels());
  const std::size_t first = header.interleaved ? channel : channel * values.size();
  convert_to_floats(voxels.data() + first * pixel_bytes(header.type), header.type,
                    header.interleaved ? header.channels : 1, header.slope, header.intercept, values);
  return values;
}

}  // namespace voxflow
