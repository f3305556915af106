#pragma once

#include <vector>

#include "solver/align/region.h"

namespace voxflow {

/// A step or a gradient in a PoseSpace. Entries beyond its degrees of freedom are zero.
using PoseVector = std::array<double, 12>;

/// The ways in which a pose may change. A step of 1 along any of them moves the region's points by 1 mm, as a root
/// mean square. A flat region moves only in its plane.
class PoseSpace {
 public:
  enum Kind { Rigid, Similarity, General };  ///< A similarity may also change the size. General is any affine map.

  PoseSpace(const Region& region, Kind kind);

  Affine moved(const Affine& pose, const PoseVector& step) const;
  /// Turns a gradient by the entries of a map, as in PoseScore, into one by steps.
  PoseVector project(const Affine& gradient) const;

 private:
  Vec3 center_;
  /// The displacement of each degree of freedom, for points counted from the centre.
  std::vector<Affine> generators_;
};

/// The unit vectors about which a region may turn.
std::vector<Vec3> turning_axes(const Region& region);

/// Between where two poses put the region's points, as a root mean square.
double distance_between(const Affine& first, const Affine& second, const Region& region);

}  // namespace voxflow
