#pragma once

#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

/// Finds the nearest of a set of voxels (Friedman, Bentley and Finkel, 1977). Unlike a distance transform, its cost
/// does not grow with the space between them.
class KdTree {
 public:
  /// There must be at least one voxel.
  KdTree(std::vector<Size3> voxels, const Vec3& spacing);

  /// The Euclidean distance from each of `queries` to the nearest voxel of the set, to the precision of a float.
  std::vector<double> distances_from(const std::vector<Size3>& queries) const;

 private:
  /// Node n has the children 2n and 2n + 1, which take half of its voxels each.
  struct Node {
    std::size_t first;
    std::size_t end;
    Size3 low;
    Size3 high;
  };

  void build(std::size_t number, std::size_t first, std::size_t end);
  float squared_distance(const Size3& query, const Size3& low, const Size3& high) const;
  /// Changes `nearest` and `least` only for a voxel whose squared distance is less.
  void search(std::size_t number, const Size3& query, Size3& nearest, float& least) const;

  std::vector<Size3> voxels_;
  Vec3 spacing_;
  std::vector<Node> nodes_;
};

}  // namespace voxflow
