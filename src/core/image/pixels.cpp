#include "core/image/pixels.h"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/parallel.h"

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

constexpr std::size_t range_lanes = 16;

/// Of whole vectors of floats. Compilers vectorise a minimum only if each lane has its own.
ValueRange range_in_lanes(const std::byte* floats, std::size_t count) {
  std::array<float, range_lanes> least;
  std::array<float, range_lanes> greatest;
  least.fill(INFINITY);
  greatest.fill(-INFINITY);
  for (std::size_t at = 0; at < count; at += range_lanes) {
    std::array<float, range_lanes> values;
    std::memcpy(values.data(), floats + at * sizeof(float), sizeof values);
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < range_lanes; ++lane) {
      // This makes NaN of an infinity, and no comparison takes that.
      const float value = values[lane] + 0 * values[lane];
      least[lane] = std::min(least[lane], value);
      greatest[lane] = std::max(greatest[lane], value);
    }
  }
  return {std::ranges::min(least), std::ranges::max(greatest)};
}

ValueRange range_of_run(const Pixels& pixels, std::size_t count) {
  const std::size_t in_lanes =
      pixels.type == PixelType::float32 && pixels.stride == 1 ? count - count % range_lanes : 0;
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    ValueRange range = range_in_lanes(pixels.data, in_lanes);
    for (std::size_t at = in_lanes; at < count; ++at) {
      const auto value = static_cast<double>(pixels.get<Pixel>(at));
      if (value < range.least && value > -INFINITY) range.least = value;
      if (value > range.greatest && value < INFINITY) range.greatest = value;
    }
    return range;
  });
}

std::size_t count_equal_in_run(const Pixels& pixels, std::size_t count, double value) {
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    std::size_t equal = 0;
    for (std::size_t at = 0; at < count; ++at) equal += static_cast<double>(pixels.get<Pixel>(at)) == value;
    return equal;
  });
}

void convert_run(const Pixels& pixels, double slope, double intercept, std::span<float> values) {
  visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    if (slope == 1 && intercept == 0) {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = pixels.get<Pixel>(at);
    } else {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = slope * pixels.get<Pixel>(at) + intercept;
    }
  });
}

}  // namespace

ValueRange value_range(const Pixels& pixels, std::size_t count) {
  if (count <= run_length) return range_of_run(pixels, count);
  const auto of_run = [&](std::size_t first, std::size_t length) { return range_of_run(pixels.from(first), length); };
  ValueRange all;
  for (const ValueRange& run : measure_in_runs(count, of_run))
    all = {std::min(all.least, run.least), std::max(all.greatest, run.greatest)};
  return all;
}

std::size_t count_equal(const Pixels& pixels, std::size_t count, double value) {
  return count_in_runs(count, [&](std::size_t first, std::size_t length) {
    return count_equal_in_run(pixels.from(first), length, value);
  });
}

void convert_to_floats(const Pixels& pixels, double slope, double intercept, std::span<float> values) {
  for_each_run(values.size(), [&](std::size_t first, std::size_t length) {
    convert_run(pixels.from(first), slope, intercept, values.subspan(first, length));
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
