#include "io/image/tiff/tiff_bits.h"

#include <bit>

namespace voxflow {
namespace {

float from_half(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const auto fraction = static_cast<float>(half & 1023);
  const float not_finite = fraction == 0 ? INFINITY : NAN;
  const float size = exponent == 31  ? not_finite
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(1024 + fraction, exponent - 25);
  return half >> 15 == 0 ? size : -size;
}

/// The highest bit comes first, but libtiff has put samples of three bytes into this machine's order.
std::int64_t packed_sample(const std::byte* row, int bits, std::size_t index) {
  const std::size_t first = index * bits / 8;
  const std::size_t end = ((index + 1) * bits + 7) / 8;
  const bool is_reversed = bits == 24 && std::endian::native == std::endian::little;
  std::int64_t window = 0;
  for (std::size_t at = first; at < end; ++at)
    window = window << 8 | std::to_integer<int>(row[is_reversed ? first + end - 1 - at : at]);
  return window >> (8 * end - (index + 1) * bits) & ((std::int64_t{1} << bits) - 1);
}

}  // namespace

void unpack_samples(const std::byte* row, int bits, const Pixels& target, std::size_t count) {
  visit_pixel_type(target.type, [&]<typename Pixel>(Pixel) {
    for (std::size_t at = 0; at < count; ++at) {
      if constexpr (std::is_floating_point_v<Pixel>) {
        target.set<Pixel>(at, from_half(Pixels{const_cast<std::byte*>(row)}.get<std::uint16_t>(at)));
      } else {
        const std::int64_t value = packed_sample(row, bits, at);
        const bool is_negative = std::is_signed_v<Pixel> && value >> (bits - 1) == 1;
        target.set(at, static_cast<Pixel>(is_negative ? value - (std::int64_t{1} << bits) : value));
      }
    }
  });
}

}  // namespace voxflow
