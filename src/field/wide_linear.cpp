#include "field/wide_linear.h"

#include <atomic>

#include "core/parallel.h"

namespace voxflow {
namespace {

std::size_t index_in_view(const BoxView& view, Size3 voxel) {
  for (int axis = 0; axis < 3; ++axis)
    voxel[axis] = view.box.first[axis] + std::clamp(voxel[axis], 0, view.box.size[axis] - 1);
  return (static_cast<std::size_t>(voxel[2]) * view.size[1] + voxel[1]) * view.size[0] + voxel[0];
}

/// NaN if it is missing.
long double wide_voxel(const BoxView& view, std::optional<float> padding, const Size3& voxel) {
  const long double value = visit_pixel_type(view.pixels.type, [&]<typename Pixel>(Pixel) -> long double {
    return view.pixels.get<Pixel>(index_in_view(view, voxel));
  });
  return std::isfinite(value) && value != padding ? value : NAN;
}

long double wide_sample(const BoxView& source, std::optional<float> padding, const Vec3& position) {
  // Positions are floats. Their rounding must not let a huge neighbour into a voxel that is met.
  constexpr double rounding = 2e-4;
  Size3 nearest;
  Vec3 beyond;
  for (int axis = 0; axis < 3; ++axis) {
    if (position[axis] < -0.5 || position[axis] >= source.box.size[axis] - 0.5) return NAN;
    nearest[axis] = static_cast<int>(std::floor(position[axis] + 0.5));
    beyond[axis] = std::abs(position[axis] - nearest[axis]) < rounding ? 0 : position[axis] - nearest[axis];
  }
  // Summing differences keeps an even region exact.
  const long double base = wide_voxel(source, padding, nearest);
  long double differences = 0;
  double weights = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Size3 voxel = nearest;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_far = (corner >> axis & 1) != 0;
      if (is_far) voxel[axis] += beyond[axis] < 0 ? -1 : 1;
      weight *= is_far ? std::abs(beyond[axis]) : 1 - std::abs(beyond[axis]);
    }
    const long double value = wide_voxel(source, padding, voxel);
    if (std::isnan(value)) continue;
    differences += weight * (value - base);
    weights += weight;
  }
  return base + differences / weights;
}

}  // namespace

std::size_t interpolate_wide(const BoxView& source, std::optional<float> padding, const Image& positions, double fill,
                             const BoxView& target) {
  const Size3& size = target.box.size;
  std::atomic<std::size_t> misfits = 0;
  parallel_for(size[2], [&](std::size_t z) {
    std::size_t at = z * size[0] * size[1];
    std::size_t own_misfits = 0;
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++at) {
        const long double value =
            wide_sample(source, padding, {positions.plane(0)[at], positions.plane(1)[at], positions.plane(2)[at]});
        own_misfits += store_pixel(std::isnan(value) ? fill : value, target.pixels,
                                   index_in_view(target, {x, y, static_cast<int>(z)}));
      }
    }
    misfits += own_misfits;
  });
  return misfits;
}

}  // namespace voxflow
