#pragma once

#include <cfloat>
#include <functional>

#include "device/device.h"

namespace voxflow {

struct Quantiles {
  float low = 0;
  float high = 0;
  std::size_t finite_voxels = 0;  ///< If there are none, both values are zero.
};

/// The finite values of rank round(fraction·(count − 1)), exactly. `values` is one float plane.
Quantiles quantiles(Device& device, const Planes& values, double low_fraction, double high_fraction);

using VisitPlanes = std::function<void(const Planes&)>;
/// Calls the visitor on each block of a volume. It may be called more than once.
using PlanesInParts = std::function<void(const VisitPlanes&)>;

/// Values beyond them count as not finite.
struct Fences {
  float low = -FLT_MAX;
  float high = FLT_MAX;
};

Quantiles quantiles(Device& device, const PlanesInParts& parts, double low_fraction, double high_fraction,
                    const Fences& fences = {});

}  // namespace voxflow
