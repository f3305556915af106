#include "solver/align/pose_starts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/geometry/overlap.h"
#include "solver/align/pose_space.h"

namespace voxflow {
namespace {

constexpr double turn = 22 * std::numbers::pi / 180;
/// How far the source may stick out, and the step between two places, as shares of its extent.
constexpr double overhang = 0.35;
constexpr double shift_step = 0.16;
constexpr int most_shifts = 1000;

/// The shift nearest to `offset` that keeps a flat source in the plane that the plain start gives it.
Affine allowed_shift(Vec3 offset, const Region& source, const Region& target) {
  if (source.is_solid()) return {.offset = offset};
  const Vec3 change = inverse(source.grid.direction) * (offset - plain_start(source.grid, target.grid).offset);
  for (int axis = 0; axis < 3; ++axis) {
    if (source.is_flat(axis)) offset = offset - change[axis] * source.grid.direction.column(axis);
  }
  return {.offset = offset};
}

/// The width of a region's shadow on a unit vector.
double width_along(const Region& region, const Vec3& direction) {
  return norm(transpose(region.cube_to_world.linear) * direction);
}

}  // namespace

Affine plain_start(const Grid& from, const Grid& to) {
  return overlap(from, to, {}) ? Affine{} : Affine{.offset = to.center() - from.center()};
}

std::vector<Affine> likely_starts(const Region& source, const Region& target) {
  return {allowed_shift({}, source, target), allowed_shift(target.grid.center() - source.grid.center(), source, target),
          allowed_shift(target.center_of_mass - source.center_of_mass, source, target)};
}

std::vector<Affine> shifted_starts(const Region& source, const Region& target) {
  Vec3 reach;
  Vec3 steps;
  for (int axis = 0; axis < 3; ++axis) {
    if (source.is_flat(axis)) continue;
    const double own = source.extent[axis];
    const double other = width_along(target, source.grid.direction.column(axis));
    reach[axis] = std::abs(other - own) / 2 + overhang * std::min(own, other);
    steps[axis] = reach[axis] / (shift_step * own);
  }
  const auto each_way = [&](int axis) {
    return static_cast<int>(std::lround(std::min<double>(steps[axis], most_shifts)));
  };
  while ((2.0 * each_way(0) + 1) * (2 * each_way(1) + 1) * (2 * each_way(2) + 1) > most_shifts) steps = 0.9 * steps;

  std::vector<Affine> starts{allowed_shift(target.center() - source.center(), source, target)};
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t so_far = starts.size();
    for (int place = -each_way(axis); place <= each_way(axis); ++place) {
      if (place == 0) continue;
      const Vec3 shift = reach[axis] * place / each_way(axis) * source.grid.direction.column(axis);
      for (std::size_t i = 0; i < so_far; ++i) starts.push_back({.offset = starts[i].offset + shift});
    }
  }
  return starts;
}

std::vector<Affine> turned_starts(const Affine& start, const Region& source) {
  std::vector<Affine> starts{start};
  for (const Vec3& axis : turning_axes(source)) {
    for (const double angle : {-turn, turn}) {
      const Mat3 rotation = Mat3::rotation(angle * axis);
      starts.push_back(start * Affine{rotation, source.center() - rotation * source.center()});
    }
  }
  return starts;
}

}  // namespace voxflow
