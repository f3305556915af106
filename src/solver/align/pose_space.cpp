#include "solver/align/pose_space.h"

#include <cmath>

namespace voxflow {
namespace {

Mat3 sum(const Mat3& a, const Mat3& b) { return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}}; }

double dot(const Mat3& a, const Mat3& b) { return dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]); }

double root_mean_square(const Affine& displacement, const Region& region) {
  const Mat3 over_cube = displacement.linear * region.cube_to_world.linear;
  return std::sqrt(dot(over_cube, over_cube) / 12 + dot(displacement.offset, displacement.offset));
}

Mat3 cross_matrix(const Vec3& axis) {
  return Mat3::from_columns(cross(axis, {1, 0, 0}), cross(axis, {0, 1, 0}), cross(axis, {0, 0, 1}));
}

}  // namespace

PoseSpace::PoseSpace(const Region& region, Kind kind) : center_(region.center()) {
  const auto allow = [&](const Affine& generator) {
    const double scale = 1 / root_mean_square(generator, region);
    generators_.push_back({scale * generator.linear, scale * generator.offset});
  };
  const Mat3 to_axes = inverse(region.grid.direction);
  for (int axis = 0; axis < 3; ++axis) {
    if (region.is_flat(axis)) continue;
    const Vec3 along = region.grid.direction.column(axis);
    allow({0 * Mat3{}, along});
    for (int other = 0; other < 3 && kind == General; ++other) {
      const Vec3& by = to_axes[other];
      if (!region.is_flat(other)) allow({Mat3::from_columns(by[0] * along, by[1] * along, by[2] * along)});
    }
  }
  if (kind == Similarity && region.is_solid()) allow({});
  if (kind != General) {
    for (const Vec3& axis : turning_axes(region)) allow({cross_matrix(axis)});
  }
}

Affine PoseSpace::moved(const Affine& pose, const PoseVector& step) const {
  Mat3 change = 0 * Mat3{};
  Vec3 shift;
  for (std::size_t i = 0; i < generators_.size(); ++i) {
    change = sum(change, step[i] * generators_[i].linear);
    shift = shift + step[i] * generators_[i].offset;
  }
  // Taking the turn out of the change keeps a rigid pose exactly rigid.
  const Vec3 turn = 0.5 * Vec3(change[2][1] - change[1][2], change[0][2] - change[2][0], change[1][0] - change[0][1]);
  const Mat3 linear = Mat3::rotation(turn) * sum({}, 0.5 * sum(change, transpose(change)));
  return pose * Affine{linear, center_ + shift - linear * center_};
}

PoseVector PoseSpace::project(const Affine& gradient) const {
  PoseVector result{};
  for (std::size_t i = 0; i < generators_.size(); ++i) {
    result[i] = dot(gradient.linear, generators_[i].linear) + dot(gradient.offset, generators_[i].offset);
  }
  return result;
}

std::vector<Vec3> turning_axes(const Region& region) {
  std::vector<Vec3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    if (region.is_flat(first) || region.is_flat(second)) continue;
    const Vec3 normal = cross(region.grid.direction.column(first), region.grid.direction.column(second));
    axes.push_back((1 / norm(normal)) * normal);
  }
  return axes;
}

double distance_between(const Affine& first, const Affine& second, const Region& region) {
  return root_mean_square({first.linear - second.linear, first(region.center()) - second(region.center())}, region);
}

}  // namespace voxflow
