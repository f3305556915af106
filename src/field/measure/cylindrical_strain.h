#pragma once

#include "field/measure/long_axis.h"

namespace voxflow {

inline constexpr std::array cylindrical_names{"radial", "circumferential", "longitudinal"};

/// The tensor's normal strains away from the axis, around it and along it, as three frames. The first two are NaN on
/// the axis itself, and the last in a single slice.
Image cylindrical_strain(const Image& tensor, const LongAxis& axis);

}  // namespace voxflow
