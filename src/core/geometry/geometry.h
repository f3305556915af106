#pragma once

#include <array>

namespace voxflow {

struct Vec3 {
  std::array<double, 3> values{};

  constexpr Vec3() = default;
  constexpr Vec3(double x, double y, double z) : values{x, y, z} {}
  constexpr double& operator[](int axis) { return values[axis]; }
  constexpr double operator[](int axis) const { return values[axis]; }
  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3 operator*(double scale, const Vec3& a) { return {scale * a[0], scale * a[1], scale * a[2]}; }
inline double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vec3 cross(const Vec3& a, const Vec3& b);
double norm(const Vec3& a);

/// The identity by default; `matrix[row][column]`.
struct Mat3 {
  std::array<Vec3, 3> rows{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

  Vec3& operator[](int row) { return rows[row]; }
  const Vec3& operator[](int row) const { return rows[row]; }
  bool operator==(const Mat3&) const = default;

  Vec3 column(int index) const { return {rows[0][index], rows[1][index], rows[2][index]}; }
  static Mat3 from_columns(const Vec3& x, const Vec3& y, const Vec3& z);
  static Mat3 diagonal(const Vec3& entries);
  /// Turns about `axis_angle` by its length in radians.
  static Mat3 rotation(const Vec3& axis_angle);
};

inline Vec3 operator*(const Mat3& m, const Vec3& v) { return {dot(m[0], v), dot(m[1], v), dot(m[2], v)}; }
Mat3 operator*(const Mat3& a, const Mat3& b);
Mat3 operator*(double scale, const Mat3& m);
Mat3 operator+(const Mat3& a, const Mat3& b);
Mat3 operator-(const Mat3& a, const Mat3& b);
Mat3 transpose(const Mat3& m);
double determinant(const Mat3& m);
Mat3 inverse(const Mat3& m);
/// The rotation or reflection R of the polar decomposition m = R·S; the identity if `m` is singular.
Mat3 polar_factor(Mat3 m);

/// The angle of that rotation, in degrees; for a reflection, of the rotation that follows a reversal of x.
double degrees_of_turn(const Mat3& m);

/// x ↦ linear·x + offset; the identity by default.
struct Affine {
  Mat3 linear{};
  Vec3 offset{};

  Vec3 operator()(const Vec3& point) const { return linear * point + offset; }
  bool operator==(const Affine&) const = default;
};

/// Applies `inner` first.
Affine operator*(const Affine& outer, const Affine& inner);
Affine inverse(const Affine& map);

}  // namespace voxflow
