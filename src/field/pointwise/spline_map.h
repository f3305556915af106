#pragma once

#include "core/chain.h"
#include "field/pointwise/preimage.h"

namespace voxflow {

/// Moves points through a B-spline transform, in double precision. It refers to the spline.
class SplineMap {
 public:
  explicit SplineMap(const Spline& spline);

  /// Throws a DataError if the spline is inverted, and folds so badly that no point is found.
  Vec3 operator()(const Vec3& point) const;

  /// Whether the spline has all its nodes there. Of an inverted one, that is a question for the point's image.
  bool covers(const Vec3& point) const;

  bool folds_at(const Vec3& point) const { return determinant(bulk_inverse_.linear * continued(point).jacobian) <= 0; }
  /// Judged at a few points in each cell.
  bool folds() const;

 private:
  /// Beyond the domain the border's displacement goes on, so that every point has a preimage.
  Linearised continued(const Vec3& point) const;
  Vec3 preimage(const Vec3& target) const;

  const Spline& spline_;
  std::array<std::span<const float>, 3> coefficients_;
  Affine to_index_;
  Affine bulk_inverse_;
  int rank_;
  // The domain, as indices of nodes.
  Vec3 first_;
  Vec3 last_;
};

/// What the spline does beyond its domain.
inline Affine linear_part(const Spline& spline) { return spline.is_inverted ? inverse(spline.bulk) : spline.bulk; }

}  // namespace voxflow
