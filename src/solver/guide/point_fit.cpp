#include "solver/guide/point_fit.h"

#include <algorithm>
#include <numeric>

namespace voxflow {
namespace {

Vec3 centroid_of(const std::vector<Vec3>& points) {
  return (1 / static_cast<double>(points.size())) * std::accumulate(points.begin(), points.end(), Vec3{});
}

double inner_product(const Mat3& a, const Mat3& b) { return dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]); }

/// By repeated squaring of mᵀm, which leaves only its greatest eigenvalue.
double greatest_singular_value(const Mat3& m) {
  const Mat3 gram = transpose(m) * m;
  Mat3 power = gram;
  for (int squaring = 0; squaring < 16; ++squaring) {
    power = (1 / inner_product(power, {})) * power;
    power = power * power;
  }
  return std::sqrt(inner_product(power, gram) / inner_product(power, {}));
}

/// The polar factor alone would mirror if the least singular value is negative. Adding the cofactors over the greatest
/// one keeps the singular vectors, and makes all three values positive.
Mat3 closest_rotation(Mat3 m) {
  const double size = std::sqrt(inner_product(m, m));
  if (!std::isnormal(size)) return {};
  // A trace of the identity decides what points on a line leave open.
  m = (1 / size) * m - -1e-6 * Mat3{};
  const Mat3 cofactors{{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])}};
  const Mat3 rotation = polar_factor(m + (1 / greatest_singular_value(m)) * cofactors);
  return determinant(rotation) > 0 ? rotation : Mat3{};
}

}  // namespace

Affine fit_to_points(const LandmarkPairs& points, FitKind kind) {
  const Vec3 from = centroid_of(points.fixed);
  const Vec3 to = centroid_of(points.moving);
  Mat3 covariance = 0 * Mat3{};
  double variance = 0;
  for (std::size_t i = 0; i < points.fixed.size(); ++i) {
    const Vec3 before = points.fixed[i] - from;
    const Vec3 after = points.moving[i] - to;
    for (int row = 0; row < 3; ++row) covariance[row] = covariance[row] + after[row] * before;
    variance += dot(before, before);
  }
  Mat3 linear = kind == FitKind::Shift ? Mat3{} : closest_rotation(covariance);
  const double scale = inner_product(linear, covariance) / variance;
  if (kind == FitKind::Similarity && std::isnormal(scale) && scale > 0) linear = scale * linear;
  return {linear, to - linear * from};
}

double distance_left(const LandmarkPairs& points, const Affine& map) {
  double squares = 0;
  for (std::size_t i = 0; i < points.fixed.size(); ++i) {
    const Vec3 apart = map(points.fixed[i]) - points.moving[i];
    squares += dot(apart, apart);
  }
  return std::sqrt(squares / static_cast<double>(points.fixed.size()));
}

}  // namespace voxflow
