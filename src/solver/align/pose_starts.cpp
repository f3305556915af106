#include "solver/align/pose_starts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/geometry/overlap.h"
#include "solver/align/pose_space.h"

namespace voxflow {
namespace {

constexpr double turn_degrees = 22;
constexpr double turn = turn_degrees * std::numbers::pi / 180;
/// How far the source may stick out, as a share of its extent.
constexpr double overhang = 0.35;
constexpr int most_shifts = 2000;
/// As a share of the shorter volume; a trial makes up for half of it.
constexpr double step_along_body = 0.2;
constexpr int most_steps_along_body = 4;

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

std::vector<Affine> shifted_starts(const Region& source, const Region& target, double step) {
  Vec3 reach;
  Vec3 steps;
  for (int axis = 0; axis < 3; ++axis) {
    if (source.is_flat(axis)) continue;
    const double own = source.extent[axis];
    const double other = width_along(target, source.grid.direction.column(axis));
    reach[axis] = std::abs(other - own) / 2 + overhang * std::min(own, other);
    steps[axis] = reach[axis] / step;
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

std::vector<Affine> starts_along_body(const Region& source, const Region& target) {
  const Vec3 upwards{0, 0, 1};
  const Vec3 joined = target.center_of_mass - source.center_of_mass;
  if (!source.is_solid() || !target.is_solid()) return {allowed_shift(joined, source, target)};
  const double own = width_along(source, upwards);
  const double other = width_along(target, upwards);
  const double reach = std::abs(other - own) / 2 + step_along_body * std::min(own, other);
  const int steps =
      std::min(static_cast<int>(std::lround(reach / (step_along_body * std::min(own, other)))), most_steps_along_body);
  std::vector<Affine> starts;
  for (int place = -steps; place <= steps; ++place)
    starts.push_back({.offset = joined + reach * place / steps * upwards});
  return starts;
}

std::vector<Affine> centred_starts(const Mat3& linear, const Region& source, const Region& target) {
  const auto joining = [&](const Vec3& from, const Vec3& to) { return Affine{linear, to - linear * from}; };
  std::vector<Affine> starts{joining(source.center(), target.center()),
                             joining(source.center_of_mass, target.center_of_mass)};
  for (int axis = 0; axis < 3; ++axis) {
    if (source.is_flat(axis) || target.is_flat(axis)) continue;
    for (const double share : {-0.25, -0.125, 0.125, 0.25}) {
      starts.push_back(
          joining(source.center_of_mass, target.center_of_mass + share * target.cube_to_world.linear.column(axis)));
    }
  }
  return starts;
}

std::vector<Mat3> quarter_turns(const Region& source, const Region& target) {
  std::vector<Mat3> turns;
  const Mat3 from = polar_factor(source.grid.direction);
  const Mat3 to = polar_factor(target.grid.direction);
  std::array<int, 3> order{0, 1, 2};
  do {
    if (!std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return source.is_flat(axis) == target.is_flat(order[axis]); }))
      continue;
    for (int flips = 0; flips < 8; ++flips) {
      const auto column = [&](int axis) { return ((flips >> axis) % 2 == 0 ? 1.0 : -1.0) * to.column(order[axis]); };
      const Mat3 rotation = Mat3::from_columns(column(0), column(1), column(2)) * transpose(from);
      // A slice that is turned over is mirrored.
      const bool turns_over = std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
        return source.is_flat(axis) && dot(column(axis), from.column(axis)) < 0;
      });
      if (determinant(rotation) > 0 && degrees_of_turn(rotation) > turn_degrees && !turns_over)
        turns.push_back(rotation);
    }
  } while (std::ranges::next_permutation(order).found);
  return turns;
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
