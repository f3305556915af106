#include "core/image/pixels.h"

#include <cmath>
#include <limits>
#include <utility>

namespace voxflow {
namespace {

template <typename To, typename From>
To narrowed_pixel(From value, std::size_t& misfits) {
  using Limits = std::numeric_limits<To>;
  bool fits = true;
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    value = std::rint(value);
    // The greatest 64-bit integer is no double, but the power of two above it is.
    fits = value >= Limits::min() && value < static_cast<double>(Limits::max()) + 1;
  }
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) fits = std::in_range<To>(value);
  if constexpr (std::is_floating_point_v<To> && std::numeric_limits<From>::digits > Limits::digits) {
    const auto rounded = static_cast<To>(value);
    // A whole number may be an id, which rounding would merge with another.
    if constexpr (std::is_integral_v<From>) misfits += static_cast<long double>(rounded) != value;
    misfits += rounded == 0 && value != 0;
    fits = std::isfinite(rounded) || !std::isfinite(value);
  }
  if (fits) return static_cast<To>(value);
  ++misfits;
  return value > 0 ? Limits::max() : value <= 0 ? Limits::lowest() : 0;
}

}  // namespace

ValueRange value_range(const Pixels& pixels, std::size_t count) {
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    ValueRange range;
    for (std::size_t at = 0; at < count; ++at) {
      const auto value = static_cast<double>(pixels.get<Pixel>(at));
      if (value < range.least && value > -INFINITY) range.least = value;
      if (value > range.greatest && value < INFINITY) range.greatest = value;
    }
    return range;
  });
}

std::size_t count_equal(const Pixels& pixels, std::size_t count, double value) {
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    std::size_t equal = 0;
    for (std::size_t at = 0; at < count; ++at) equal += static_cast<double>(pixels.get<Pixel>(at)) == value;
    return equal;
  });
}

void convert_to_floats(const Pixels& pixels, double slope, double intercept, std::span<float> values) {
  visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    if (slope == 1 && intercept == 0) {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = pixels.get<Pixel>(at);
    } else {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = slope * pixels.get<Pixel>(at) + intercept;
    }
  });
}

std::size_t store_pixel(long double value, const Pixels& target, std::size_t index) {
  return visit_pixel_type(target.type, [&]<typename To>(To) {
    std::size_t misfits = 0;
    target.set(index, narrowed_pixel<To>(value, misfits));
    return misfits;
  });
}

std::size_t copy_pixels(const Pixels& source, const Pixels& target, std::size_t count) {
  if (source.type == target.type && source.stride == 1 && target.stride == 1) {
    std::memcpy(target.data, source.data, count * pixel_bytes(source.type));
    return 0;
  }
  return visit_pixel_type(source.type, [=]<typename From>(From) {
    return visit_pixel_type(target.type, [=]<typename To>(To) {
      std::size_t misfits = 0;
      for (std::size_t at = 0; at < count; ++at) target.set(at, narrowed_pixel<To>(source.get<From>(at), misfits));
      return misfits;
    });
  });
}

}  // namespace voxflow
