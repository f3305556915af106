#pragma once

#include "core/image/volume.h"

namespace voxflow {

/// A trial's field on the host, in millimetres. Its measures count some points.
class TrialField {
 public:
  /// Without points, nothing can be measured.
  TrialField(Field field, std::vector<Vec3> points);

  /// An even sample of the voxels that this mask trusts.
  static std::vector<Vec3> trusted_points(const Volume& trust);

  /// x + u(x), with u from the nearest voxel.
  Vec3 operator()(const Vec3& point) const;

  /// The closest affine map, by least squares. It leaves alone any direction in which the voxels have no extent.
  Affine closest_map() const;
  /// The standard deviation of the logarithm of the Jacobian determinant.
  double log_jacobian_spread() const;
  /// The mean distance from where `back` returns the points to where they began.
  double inverse_error(const TrialField& back) const;

 private:
  Field field_;
  Affine to_index_;
  std::vector<Vec3> points_;
};

}  // namespace voxflow
