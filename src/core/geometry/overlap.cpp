#include "core/geometry/overlap.h"

#include <fmt/core.h>

#include <cmath>
#include <vector>

namespace voxflow {
namespace {

struct WorldBox {
  WorldBox(const Grid& grid, const Affine& map)
      : center(map(grid.center())),
        half_edges(0.5 * map.linear * grid.index_to_world().linear *
                   Mat3::diagonal(Vec3(grid.size[0], grid.size[1], grid.size[2]))) {}

  double reach(const Vec3& direction) const {
    const Vec3 along = transpose(half_edges) * direction;
    return std::abs(along[0]) + std::abs(along[1]) + std::abs(along[2]);
  }

  Vec3 center;
  Mat3 half_edges;
};

}  // namespace

bool overlap(const Grid& fixed, const Grid& moving, const Affine& alignment) {
  const WorldBox a(fixed, alignment);
  const WorldBox b(moving, {});
  std::vector<Vec3> edges;
  for (int axis = 0; axis < 3; ++axis)
    edges.insert(edges.end(), {a.half_edges.column(axis), b.half_edges.column(axis)});
  // Two boxes are apart exactly if their shadows are, along the normal of some two edges.
  for (const Vec3& first : edges) {
    for (const Vec3& second : edges) {
      const Vec3 normal = cross(first, second);
      if (std::abs(dot(a.center - b.center, normal)) > a.reach(normal) + b.reach(normal)) return false;
    }
  }
  return true;
}

std::string describe_extent(const Grid& grid) {
  const WorldBox box(grid, {});
  std::string text;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = box.reach(Mat3{}.column(axis));
    text += fmt::format("{}{} {:.5g}..{:.5g}", axis > 0 ? ", " : "", "xyz"[axis], box.center[axis] - reach,
                        box.center[axis] + reach);
  }
  return text + " mm";
}

}  // namespace voxflow
