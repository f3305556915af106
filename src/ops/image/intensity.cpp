#include "ops/image/intensity.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/image/hounsfield.h"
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

void fill_missing(Device& device, const Planes& values, const Vec3& spacing, const Planes& distances) {
  for (int axis = 0; axis < 3; ++axis) {
    Size3 lines = values.size();
    lines[axis] = 1;
    device.launch(
        {"fill"}, lines,
        {Layout(lines), values.layout, axis, float(spacing[axis]), int{axis == 0}, InOut{values}, InOut{distances}});
  }
}

void mark_gaps(Device& device, const Planes& values, const Planes& distances, double shallow, std::optional<float> air,
               const Planes& mask, const Planes& deep) {
  device.launch({"gaps", {{"TARGET", mask.format}}}, values.size(),
                {values.layout, float(shallow), air ? densest_air : -INFINITY, air.value_or(0), distances,
                 InOut{values}, mask, deep});
}

void confine(Device& device, const Planes& distances, double rim, const Planes& mask) {
  device.launch({"confine", {{"TARGET", mask.format}}}, mask.size(), {mask.layout, float(rim), distances, InOut{mask}});
}

}  // namespace voxflow
