#include "ops/intensity.h"

#include <algorithm>
#include <limits>

#include "ops/arguments.h"

namespace voxflow {

void normalise(Device& device, const Planes& source, float low, float high, const Planes& target) {
  const double per_range =
      high > low ? std::min<double>(1 / (double{high} - low), std::numeric_limits<float>::max()) : 0;
  device.launch({"normalise", {{"TARGET", target.format}}}, source.size(),
                {source.layout, low, float(per_range), source, target});
}

void exclude(Device& device, const Planes& mask, const Affine& to_mask, const Planes& values) {
  device.launch({"exclude"}, values.size(), {values.layout, to_map(to_mask), mask.layout, mask, InOut{values}});
}

void mark_present(Device& device, const Planes& values, const Planes& mask) {
  device.launch({"presence", {{"TARGET", mask.format}}}, values.size(), {values.layout, values, mask});
}

void fill_missing(Device& device, const Planes& values, const Vec3& spacing, const Planes& scratch) {
  const Planes distances = scratch.like(values);
  for (int axis = 0; axis < 3; ++axis) {
    Size3 lines = values.size();
    lines[axis] = 1;
    device.launch(
        {"fill"}, lines,
        {Layout(lines), values.layout, axis, float(spacing[axis]), int{axis == 0}, InOut{values}, InOut{distances}});
  }
}

}  // namespace voxflow
