#include "solver/start/trial_field.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

constexpr double most_sample_points = 8000;

/// Adds a·bᵀ.
void add_outer_product(Mat3& sum, const Vec3& a, const Vec3& b) {
  for (int row = 0; row < 3; ++row) sum[row] = sum[row] + a[row] * b;
}

}  // namespace

TrialField::TrialField(Field field, std::vector<Vec3> points)
    : field_(std::move(field)), to_index_(field_.grid.world_to_index()), points_(std::move(points)) {}

std::vector<Vec3> TrialField::trusted_points(const Volume& trust) {
  const std::span<const float> marks = trust.voxels();
  const auto is_trusted = [](float mark) { return mark > 0.75; };
  const auto trusted = static_cast<double>(std::ranges::count_if(marks, is_trusted));
  if (trusted == 0) return {};
  const Size3& size = trust.grid.size;
  const int step = 1 + static_cast<int>(std::cbrt(trusted / most_sample_points));
  const Affine to_world = trust.grid.index_to_world();
  std::vector<Vec3> points;
  for (int z = 0; z < size[2]; z += step) {
    for (int y = 0; y < size[1]; y += step) {
      for (int x = 0; x < size[0]; x += step) {
        if (is_trusted(marks[(std::size_t{1} * z * size[1] + y) * size[0] + x]))
          points.push_back(to_world(Vec3(x, y, z)));
      }
    }
  }
  return points;
}

Vec3 TrialField::operator()(const Vec3& point) const {
  const Vec3 index = to_index_(point);
  std::size_t at = 0;
  for (const int axis : {2, 1, 0}) {
    const int size = field_.grid.size[axis];
    at = at * size + (index[axis] > 0 ? static_cast<std::size_t>(std::min(index[axis] + 0.5, size - 1.0)) : 0);
  }
  return point + field_.at(at);
}

Affine TrialField::closest_map() const {
  if (points_.empty()) return {};
  const double weight = 1.0 / static_cast<double>(points_.size());
  Vec3 from;
  Vec3 to;
  for (const Vec3& point : points_) {
    from = from + weight * point;
    to = to + weight * (*this)(point);
  }
  // A ridge of one voxel's own extent.
  Mat3 spread = std::pow(field_.grid.finest_spacing(), 2) * Mat3{};
  Mat3 covariance = spread;
  for (const Vec3& point : points_) {
    add_outer_product(spread, weight * (point - from), point - from);
    add_outer_product(covariance, weight * ((*this)(point)-to), point - from);
  }
  // Rounding must not take a slice out of its plane.
  const Grid& grid = field_.grid;
  const Vec3 has_extent(grid.size[0] > 1 ? 1 : 0, grid.size[1] > 1 ? 1 : 0, grid.size[2] > 1 ? 1 : 0);
  const Mat3 in_plane = grid.direction * Mat3::diagonal(has_extent) * inverse(grid.direction);
  const Mat3 linear = Mat3{} - in_plane * (Mat3{} - covariance * inverse(spread));
  return determinant(linear) > 0 ? Affine{linear, from + in_plane * (to - from) - linear * from} : Affine{};
}

double TrialField::log_jacobian_spread() const {
  const Mat3 voxel = field_.grid.index_to_world().linear;
  double sum = 0;
  double squares = 0;
  for (const Vec3& point : points_) {
    const auto edge = [&](int axis) { return (*this)(point + voxel.column(axis)) - (*this)(point); };
    const double jacobian = determinant(Mat3::from_columns(edge(0), edge(1), edge(2))) / determinant(voxel);
    const double logarithm = std::log(std::max(jacobian, 0.01));
    sum += logarithm;
    squares += logarithm * logarithm;
  }
  const double count = std::max(static_cast<double>(points_.size()), 1.0);
  return std::sqrt(std::max(squares / count - sum * sum / (count * count), 0.0));
}

double TrialField::inverse_error(const TrialField& back) const {
  double sum = 0;
  for (const Vec3& point : points_) sum += norm(back((*this)(point)) - point);
  return sum / std::max(static_cast<double>(points_.size()), 1.0);
}

}  // namespace voxflow
