#pragma once

#include <optional>

#include "core/image/volume.h"

namespace voxflow {

/// Puts scans with any gain and offset on one scale: 0 is a volume's dark end, and 1 the mean of its brighter part.
/// Unlike the greatest value or the plain mean, that depends little on a few bright vessels or on the air around a
/// body.
struct IntensityScale {
  double dark = 0;
  double bright = 1;

  double operator()(double value) const { return (value - dark) / (bright - dark); }
};

/// An evenly spread choice of up to 2¹⁸ voxels, as the step from one's number to the next.
std::size_t sampling_step(const Size3& size);

/// Nothing if those voxels all have one value, or none.
std::optional<IntensityScale> intensity_scale_of(const Volume& volume);

/// Padding becomes NaN.
Volume on_scale(const Volume& volume, const IntensityScale& scale);

}  // namespace voxflow
