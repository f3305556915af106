#include "field/sampled_volume.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/image/background.h"
#include "core/image/float_range.h"

namespace voxflow {
namespace {

ValueScale scale_for_spline(const Pixels& pixels, std::size_t count, PixelType output) {
  const ValueRange range = value_range(pixels, count);
  // A background of 0 stays exact.
  const double offset = std::clamp(0.0, range.least, range.greatest);
  const double reach = std::max(range.greatest - offset, offset - range.least);
  if (is_integer(output) && (reach > last_whole_float || range.magnitude() >= last_whole_double)) {
    throw UsageError(fmt::format(
        "a spline would round the input's integers, which run from {} to {}; interpolate otherwise, or write floats",
        range.least, range.greatest));
  }
  return {offset, reach > 0 ? std::ilogb(reach) : 0};
}

}  // namespace

SampledVolume sampled_volume(const Image& input, int frame, int channel, const ApplyOptions& options) {
  const Interpolation kind = options.interpolation;
  SampledVolume volume{input.volume(frame, channel), input.grid.size, input.padding};
  if (kind == Interpolation::Label) volume.padding.reset();
  volume.fill = options.fill ? *options.fill : kind == Interpolation::Label ? 0 : background_of(input, frame, channel);
  volume.is_wide = !copies_values(kind) && needs_wide_arithmetic(volume.pixels, input.grid.voxels());
  if (volume.is_wide && kind != Interpolation::Linear)
    volume.scale = scale_for_spline(volume.pixels, input.grid.voxels(), options.type.value_or(input.type));
  return volume;
}

}  // namespace voxflow
