#pragma once
// What becomes of wider values in the 32-bit floats that the device computes with.

#include <optional>
#include <string>

#include "core/image/pixels.h"

namespace voxflow {

/// Floats and doubles hold every whole number up to these.
inline constexpr double last_whole_float = 0x1p24;
inline constexpr double last_whole_double = 0x1p53;

/// Whether interpolating in floats would overflow, flush a value to zero, or lose digits before the decimal point.
bool needs_wide_arithmetic(const Pixels& pixels, std::size_t count);

/// Why floats cannot stand for slope · pixel + intercept, if so: the values overflow, or their contrast is lost. With
/// `refuses_rounding`, integers must stay exact too.
std::optional<std::string> float_fault(const Pixels& pixels, std::size_t count, double slope = 1, double intercept = 0,
                                       bool refuses_rounding = false);

}  // namespace voxflow
