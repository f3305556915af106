#pragma once

#include "field/apply.h"

namespace voxflow {

/// Brings values into the range of floats: value = offset + 2^exponent · float.
struct ValueScale {
  double offset = 0;
  int exponent = 0;
};

/// One frame or channel of an image, and how its values are to be interpolated.
struct SampledVolume {
  Pixels pixels;
  Size3 size;
  std::optional<float> padding;
  double fill = 0;
  bool is_wide = false;  ///< Whether floats would spoil its values.
  ValueScale scale{};
};

/// Throws a UsageError if a spline would round its integers.
SampledVolume sampled_volume(const Image& input, int frame, int channel, const ApplyOptions& options);

}  // namespace voxflow
