#include "field/measure/kd_tree.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace voxflow {
namespace {

constexpr std::size_t leaf_voxels = 16;

}  // namespace

KdTree::KdTree(std::vector<Size3> voxels, const Vec3& spacing)
    : voxels_(std::move(voxels)), spacing_(spacing), nodes_(4 * (voxels_.size() / leaf_voxels + 1)) {
  build(1, 0, voxels_.size());
}

void KdTree::build(std::size_t number, std::size_t first, std::size_t end) {
  const std::span own = std::span(voxels_).subspan(first, end - first);
  Node& node = nodes_[number] = {first, end, own[0], own[0]};
  for (const Size3& voxel : own) {
    for (int axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::min(node.low[axis], voxel[axis]);
      node.high[axis] = std::max(node.high[axis], voxel[axis]);
    }
  }
  if (own.size() <= leaf_voxels) return;
  const int widest =
      std::ranges::max({0, 1, 2}, {}, [&](int axis) { return (node.high[axis] - node.low[axis]) * spacing_[axis]; });
  const std::size_t half = own.size() / 2;
  std::ranges::nth_element(own, own.subspan(half).begin(), {}, [&](const Size3& voxel) { return voxel[widest]; });
  build(2 * number, first, first + half);
  build(2 * number + 1, first + half, end);
}

float KdTree::squared_distance(const Size3& query, const Size3& low, const Size3& high) const {
  float sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int steps = std::max(low[axis] - query[axis], std::max(query[axis] - high[axis], 0));
    const double gap = static_cast<float>(spacing_[axis]) * static_cast<float>(steps);
    sum = static_cast<float>(sum + gap * gap);
  }
  return sum;
}

void KdTree::search(std::size_t number, const Size3& query, Size3& nearest, float& least) const {
  const Node& node = nodes_[number];
  if (node.end - node.first <= leaf_voxels) {
    for (const Size3& voxel : std::span(voxels_).subspan(node.first, node.end - node.first)) {
      if (const float square = squared_distance(query, voxel, voxel); square < least) {
        nearest = voxel;
        least = square;
      }
    }
    return;
  }
  const auto to_child = [&](std::size_t child) {
    return std::pair{squared_distance(query, nodes_[child].low, nodes_[child].high), child};
  };
  std::array children{to_child(2 * number), to_child(2 * number + 1)};
  if (children[1] < children[0]) std::swap(children[0], children[1]);
  for (const auto& [square, child] : children) {
    if (square < least) search(child, query, nearest, least);
  }
}

std::vector<double> KdTree::distances_from(const std::vector<Size3>& queries) const {
  std::vector<double> distances(queries.size());
  // Queries tend to be neighbours, so the last answer rules out most of the tree.
  Size3 nearest = voxels_[0];
  for (std::size_t at = 0; at < queries.size(); ++at) {
    float least = squared_distance(queries[at], nearest, nearest);
    search(1, queries[at], nearest, least);
    distances[at] = std::sqrt(double{least});
  }
  return distances;
}

}  // namespace voxflow
