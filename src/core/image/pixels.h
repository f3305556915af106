#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "core/image/pixel_type.h"

namespace voxflow {

/// A view of values of any type, which need not be aligned.
struct Pixels {
  std::byte* data = nullptr;
  PixelType type = PixelType::float32;
  std::size_t stride = 1;  ///< In pixels.

  std::byte* address(std::size_t index) const { return data + index * stride * pixel_bytes(type); }
  Pixels from(std::size_t index) const { return {address(index), type, stride}; }

  /// `Pixel` must be the view's type.
  template <typename Pixel>
  Pixel get(std::size_t index) const {
    Pixel pixel;
    std::memcpy(&pixel, data + index * stride * sizeof pixel, sizeof pixel);
    return pixel;
  }

  template <typename Pixel>
  void set(std::size_t index, Pixel pixel) const {
    std::memcpy(data + index * stride * sizeof pixel, &pixel, sizeof pixel);
  }
};

/// Only a view that is not written to may be made of constant values.
inline Pixels pixels_of(std::span<const float> values) {
  return {reinterpret_cast<std::byte*>(const_cast<float*>(values.data()))};
}

inline Pixels pixels_of_doubles(std::span<double> values) {
  return {reinterpret_cast<std::byte*>(values.data()), PixelType::float64};
}

/// Of the finite values. Without any, `least` is the greater.
struct ValueRange {
  double least = INFINITY;
  double greatest = -INFINITY;

  double magnitude() const { return std::max({-least, greatest, 0.0}); }
};

ValueRange value_range(const Pixels& pixels, std::size_t count);

std::size_t count_equal(const Pixels& pixels, std::size_t count, double value);

/// Fills `values` with slope · pixel + intercept.
void convert_to_floats(const Pixels& pixels, double slope, double intercept, std::span<float> values);

/// Values are rounded and clamped to the target's type, where NaN may become 0. Returns how many did not fit, which
/// includes integers that a float cannot hold exactly, and numbers so small that they become 0.
std::size_t copy_pixels(const Pixels& source, const Pixels& target, std::size_t count);

/// Likewise for one value.
std::size_t store_pixel(long double value, const Pixels& target, std::size_t index);

}  // namespace voxflow
