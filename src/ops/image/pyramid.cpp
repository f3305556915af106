#include "ops/image/pyramid.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "ops/image/blur.h"

namespace voxflow {
namespace {

double step_between(int old_size, int new_size) { return new_size > 1 ? (old_size - 1.0) / (new_size - 1) : 1; }

std::array<double, 4> catmull_rom(double t) {
  return {((-0.5 * t + 1) * t - 0.5) * t, (1.5 * t - 2.5) * t * t + 1, ((-1.5 * t + 2) * t + 0.5) * t,
          (0.5 * t - 0.5) * t * t};
}

AxisFilter reducing_filter(int old_size, int new_size) {
  const double step = step_between(old_size, new_size);
  const std::vector<double> gaussian = gaussian_weights(0.4 * std::sqrt(step * step - 1), old_size - 1);
  const int radius = static_cast<int>(gaussian.size() / 2);
  AxisFilter filter(old_size, new_size, 2 * radius + 4);
  for (int voxel = 0; voxel < new_size; ++voxel) {
    const int before = static_cast<int>(voxel * step);
    filter.start_at(voxel, before - 1 - radius);
    const std::array<double, 4> cubic = catmull_rom(voxel * step - before);
    for (int tap = 0; tap < 4; ++tap) {
      const int center = std::clamp(before - 1 + tap, 0, old_size - 1);
      const int low = std::max(-radius, -center);
      const int high = std::min(radius, old_size - 1 - center);
      const double sum = std::accumulate(&gaussian[radius + low], &gaussian[radius + high] + 1, 0.0);
      for (int k = low; k <= high; ++k) filter.add(voxel, center + k, cubic[tap] * gaussian[radius + k] / sum);
    }
  }
  return filter;
}

AxisFilter linear_filter(int old_size, int new_size) {
  AxisFilter filter(old_size, new_size, 2);
  for (int voxel = 0; voxel < new_size; ++voxel) {
    const double position = voxel * step_between(old_size, new_size);
    const int before = std::min(static_cast<int>(position), old_size - 1);
    filter.start_at(voxel, before);
    filter.add(voxel, before, before + 1 - position);
    filter.add(voxel, std::min(before + 1, old_size - 1), position - before);
  }
  return filter;
}

}  // namespace

// The pass along x gathers, so in both directions it runs where the volume is smallest.

Rescaling Rescaling::reducing(const Size3& from, const Size3& to) {
  return {{reducing_filter(from[0], to[0]), reducing_filter(from[1], to[1]), reducing_filter(from[2], to[2])},
          {2, 1, 0}};
}

Rescaling Rescaling::raising(const Size3& from, const Size3& to) {
  return {{linear_filter(from[0], to[0]), linear_filter(from[1], to[1]), linear_filter(from[2], to[2])}, {0, 1, 2}};
}

Box Rescaling::needs(const Box& target) const {
  Box source;
  for (int axis = 0; axis < 3; ++axis)
    std::tie(source.first[axis], source.size[axis]) = filters_[axis].reach(target.first[axis], target.size[axis]);
  return source;
}

Rescaling Rescaling::part(const Box& target) const {
  const auto along = [&](int axis) { return filters_[axis].part(target.first[axis], target.size[axis]); };
  return {{along(0), along(1), along(2)}, order_};
}

Planes Rescaling::apply(Device& device, const Planes& source, const Size3& size) const {
  // The result outlives the steps between, so it has the first choice of a buffer.
  Planes target = device.lease(size, source.components, source.format);
  Planes from = source;
  for (const int axis : order_) {
    Size3 between = from.size();
    between[axis] = size[axis];
    const Planes to = axis == order_[2] ? target : device.lease(between, source.components, source.format);
    filters_[axis].apply(device, axis, from, to);
    from = to;
  }
  return target;
}

Planes reduce_resolution(Device& device, const Planes& source, const Size3& size) {
  return Rescaling::reducing(source.size(), size).apply(device, source, size);
}

Planes raise_resolution(Device& device, const Planes& source, const Size3& size) {
  return Rescaling::raising(source.size(), size).apply(device, source, size);
}

}  // namespace voxflow
