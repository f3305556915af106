#include "core/image/float_range.h"

#include <fmt/core.h>

#include <limits>

namespace voxflow {
namespace {

using FloatLimits = std::numeric_limits<float>;

/// Leaves room for differences, and for a spline's coefficients.
constexpr double greatest_safe = FloatLimits::max() / 1024;
/// An 8-bit image has as many.
constexpr double fewest_levels = 256;

template <typename Predicate>
bool any_pixel(const Pixels& pixels, std::size_t count, Predicate predicate) {
  return visit_pixel_type(pixels.type, [&]<typename Pixel>(Pixel) {
    for (std::size_t at = 0; at < count; ++at) {
      if (predicate(pixels.get<Pixel>(at))) return true;
    }
    return false;
  });
}

bool rounds_in_float(long double value) { return std::isfinite(value) && static_cast<float>(value) != value; }

}  // namespace

bool needs_wide_arithmetic(const Pixels& pixels, std::size_t count) {
  if (pixels.type == PixelType::float32) return value_range(pixels, count).magnitude() > greatest_safe;
  return pixel_bytes(pixels.type) >= sizeof(float) && any_pixel(pixels, count, [](auto pixel) {
           const double size = std::abs(static_cast<double>(pixel));
           if (size > greatest_safe) return size < INFINITY;
           return (size > last_whole_float || (size < FloatLimits::min() && size > 0)) && rounds_in_float(pixel);
         });
}

std::optional<std::string> float_fault(const Pixels& pixels, std::size_t count, double slope, double intercept,
                                       bool refuses_rounding) {
  const bool is_narrow = pixel_bytes(pixels.type) < sizeof(float) || pixels.type == PixelType::float32;
  if (is_narrow && slope == 1 && std::abs(intercept) < last_whole_float / 2) return std::nullopt;
  const ValueRange stored = value_range(pixels, count);
  if (stored.least > stored.greatest) return std::nullopt;
  const auto [least, greatest] = std::minmax({slope * stored.least + intercept, slope * stored.greatest + intercept});
  const std::string values = fmt::format("its values run from {} to {}", least, greatest);
  const double magnitude = ValueRange{least, greatest}.magnitude();
  if (magnitude > FloatLimits::max()) return values + ", beyond the range of 32-bit floats; scale them down";
  const auto is_rounded = [&] {
    return any_pixel(pixels, count, [&](long double pixel) { return rounds_in_float(slope * pixel + intercept); });
  };
  const double step = std::max<double>(magnitude / last_whole_float, FloatLimits::min());
  if (least < greatest && greatest - least < fewest_levels * step && is_rounded())
    return values + ", which 32-bit floats can hardly tell apart; subtract their offset, or scale them up";
  if (refuses_rounding && is_integer(pixels.type) && magnitude > last_whole_float && is_rounded())
    return values + ", and 32-bit floats would round the integers beyond 2^24; save it as floats if that does no harm";
  return std::nullopt;
}

}  // namespace voxflow
