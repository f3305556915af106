#pragma once

#include "core/geometry/box.h"
#include "ops/image/axis_filter.h"

namespace voxflow {

// Both functions keep the corner voxels' centres in place.

/// Blurs against aliasing and samples by Catmull-Rom.
Planes reduce_resolution(Device& device, const Planes& source, const Size3& size);

/// Interpolates trilinearly.
Planes raise_resolution(Device& device, const Planes& source, const Size3& size);

/// Either of them, for volumes that pass through the device in parts.
class Rescaling {
 public:
  static Rescaling reducing(const Size3& from, const Size3& to);
  static Rescaling raising(const Size3& from, const Size3& to);

  /// The voxels of the source that these of the target depend on.
  Box needs(const Box& target) const;
  /// From those to these.
  Rescaling part(const Box& target) const;
  Planes apply(Device& device, const Planes& source, const Size3& size) const;

 private:
  Rescaling(std::array<AxisFilter, 3> filters, const std::array<int, 3>& order)
      : filters_(std::move(filters)), order_(order) {}

  std::array<AxisFilter, 3> filters_;
  std::array<int, 3> order_;
};

}  // namespace voxflow
