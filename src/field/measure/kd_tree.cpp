#include "field/measure/kd_tree.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

namespace voxflow {
namespace {

/// A k-d tree (Friedman, Bentley and Finkel, 1977), with a bounding box for each node. It reorders the voxels in place.
struct KdTree {
  KdTree(std::span<Size3> own, const Vec3& spacing) : voxels(own), low(own[0]), high(own[0]) {
    for (const Size3& voxel : own) {
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], voxel[axis]);
        high[axis] = std::max(high[axis], voxel[axis]);
      }
    }
    constexpr std::size_t leaf_voxels = 16;
    if (own.size() <= leaf_voxels) return;
    const int widest = std::ranges::max({0, 1, 2}, {}, [&](int a) { return (high[a] - low[a]) * spacing[a]; });
    const std::span second = own.subspan(own.size() / 2);
    std::ranges::nth_element(own, second.begin(), {}, [&](const Size3& voxel) { return voxel[widest]; });
    for (const std::span half : {own.first(own.size() / 2), second}) children.emplace_back(half, spacing);
  }

  std::span<const Size3> voxels;
  Size3 low;
  Size3 high;
  std::vector<KdTree> children;  ///< None or two.
};

struct NearestSearch {
  float square_to_box(const Size3& low, const Size3& high) const {
    float sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int steps = std::max(low[axis] - query[axis], std::max(query[axis] - high[axis], 0));
      const double gap = static_cast<float>(spacing[axis]) * static_cast<float>(steps);
      sum = static_cast<float>(sum + gap * gap);
    }
    return sum;
  }

  void visit(const KdTree& node) {
    if (node.children.empty()) {
      for (const Size3& voxel : node.voxels) {
        const float square = square_to_box(voxel, voxel);
        if (square < least_square) std::tie(nearest, least_square) = std::tie(voxel, square);
      }
      return;
    }
    const auto to_child = [&](int at) { return square_to_box(node.children[at].low, node.children[at].high); };
    const std::array squares{to_child(0), to_child(1)};
    const int nearer = squares[1] < squares[0] ? 1 : 0;
    for (const int child : {nearer, 1 - nearer}) {
      if (squares[child] < least_square) visit(node.children[child]);
    }
  }

  const Vec3& spacing;
  const Size3& query;
  Size3& nearest;  ///< Starts as a guess.
  float least_square = square_to_box(nearest, nearest);
};

}  // namespace

std::vector<double> nearest_distances(const std::vector<Size3>& queries, std::vector<Size3> voxels,
                                      const Vec3& spacing) {
  const KdTree tree(voxels, spacing);
  std::vector<double> distances(queries.size());
  // Queries tend to be neighbours, so the last answer rules out most of the tree.
  Size3 nearest = voxels[0];
  for (std::size_t at = 0; at < queries.size(); ++at) {
    NearestSearch search{spacing, queries[at], nearest};
    search.visit(tree);
    distances[at] = std::sqrt(double{search.least_square});
  }
  return distances;
}

}  // namespace voxflow
