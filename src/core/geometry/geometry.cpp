#include "core/geometry/geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxflow {

Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }

Mat3 Mat3::from_columns(const Vec3& x, const Vec3& y, const Vec3& z) { return transpose(Mat3{{x, y, z}}); }

Mat3 Mat3::diagonal(const Vec3& entries) {
  return {{Vec3{entries[0], 0, 0}, Vec3{0, entries[1], 0}, Vec3{0, 0, entries[2]}}};
}

Mat3 Mat3::rotation(const Vec3& axis_angle) {
  const double angle = norm(axis_angle);
  if (angle == 0) return {};
  const Vec3 axis = (1 / angle) * axis_angle;
  const auto turn = [&](const Vec3& v) {
    return std::cos(angle) * v + std::sin(angle) * cross(axis, v) + (1 - std::cos(angle)) * dot(axis, v) * axis;
  };
  return from_columns(turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1}));
}

Mat3 operator*(const Mat3& a, const Mat3& b) {
  return Mat3::from_columns(a * b.column(0), a * b.column(1), a * b.column(2));
}

Mat3 operator*(double scale, const Mat3& m) { return {{scale * m[0], scale * m[1], scale * m[2]}}; }

Mat3 operator+(const Mat3& a, const Mat3& b) { return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}}; }

Mat3 operator-(const Mat3& a, const Mat3& b) { return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}}; }

Mat3 transpose(const Mat3& m) { return {{m.column(0), m.column(1), m.column(2)}}; }

double determinant(const Mat3& m) { return dot(m[0], cross(m[1], m[2])); }

Mat3 inverse(const Mat3& m) {
  return (1 / determinant(m)) * Mat3::from_columns(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// Newton's iteration, scaled by the determinant (Higham, 1986).
Mat3 polar_factor(Mat3 m) {
  for (int step = 0; step < 50; ++step) {
    const double volume = std::abs(determinant(m));
    if (!std::isnormal(volume)) return {};
    m = (1 / std::cbrt(volume)) * m;
    const Mat3 change = 0.5 * (m - transpose(inverse(m)));
    m = m - change;
    // The next change would be the square of this one.
    if (dot(change[0], change[0]) + dot(change[1], change[1]) + dot(change[2], change[2]) < 1e-16) break;
  }
  return m;
}

double degrees_of_turn(const Mat3& m) {
  const Mat3 turn = polar_factor(determinant(m) < 0 ? m * Mat3::diagonal({-1, 1, 1}) : m);
  return std::acos(std::clamp((turn[0][0] + turn[1][1] + turn[2][2] - 1) / 2, -1.0, 1.0)) * 180 / std::numbers::pi;
}

Affine operator*(const Affine& outer, const Affine& inner) {
  return {outer.linear * inner.linear, outer(inner.offset)};
}

Affine inverse(const Affine& map) {
  const Mat3 linear = inverse(map.linear);
  return {linear, -1 * (linear * map.offset)};
}

}  // namespace voxflow
