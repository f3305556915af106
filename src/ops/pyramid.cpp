#include "ops/pyramid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/axis_filter.h"
#include "ops/blur.h"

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

void reduce_resolution(Device& device, const Planes& source, const Planes& target, const Planes& scratch,
                       const Planes& second_scratch) {
  const Size3& from = source.size();
  const Size3& to = target.size();
  const Planes after_z = scratch.as({from[0], from[1], to[2]}, source.components, source.format);
  const Planes after_y = second_scratch.as({from[0], to[1], to[2]}, source.components, source.format);
  reducing_filter(from[2], to[2]).apply(device, 2, source, after_z);
  reducing_filter(from[1], to[1]).apply(device, 1, after_z, after_y);
  reducing_filter(from[0], to[0]).apply(device, 0, after_y, target);
}

void raise_resolution(Device& device, const Planes& source, const Planes& target, const Planes& scratch,
                      const Planes& second_scratch) {
  const Size3& from = source.size();
  const Size3& to = target.size();
  const Planes after_x = scratch.as({to[0], from[1], from[2]}, source.components, source.format);
  const Planes after_y = second_scratch.as({to[0], to[1], from[2]}, source.components, source.format);
  linear_filter(from[0], to[0]).apply(device, 0, source, after_x);
  linear_filter(from[1], to[1]).apply(device, 1, after_x, after_y);
  linear_filter(from[2], to[2]).apply(device, 2, after_y, target);
}

}  // namespace voxflow
