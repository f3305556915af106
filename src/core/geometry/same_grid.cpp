#include "core/geometry/same_grid.h"

#include <fmt/format.h>

#include <cmath>

namespace voxflow {
namespace {

std::string listed_axes(const Mat3& direction) {
  const Mat3 axes = transpose(direction);
  return fmt::format("({:.6g}) ({:.6g}) ({:.6g})", fmt::join(axes[0].values, ", "), fmt::join(axes[1].values, ", "),
                     fmt::join(axes[2].values, ", "));
}

}  // namespace

std::string grid_difference(const Grid& grid, const Grid& expected) {
  if (grid.size != expected.size)
    return fmt::format("its size is {}, not {}", fmt::join(grid.size, " x "), fmt::join(expected.size, " x "));
  const double tolerance = 0.01 * expected.finest_spacing();
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(grid.spacing[axis] - expected.spacing[axis]) * (grid.size[axis] - 1) <= tolerance) continue;
    return fmt::format("its spacing is {:.7g} mm, not {:.7g} mm", fmt::join(grid.spacing.values, " x "),
                       fmt::join(expected.spacing.values, " x "));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double length = (grid.size[axis] - 1) * grid.spacing[axis];
    if (norm(grid.direction.column(axis) - expected.direction.column(axis)) * length <= tolerance) continue;
    return fmt::format("its axes point along {}, not {} (LPS)", listed_axes(grid.direction),
                       listed_axes(expected.direction));
  }
  if (norm(grid.origin - expected.origin) <= tolerance) return "";
  return fmt::format("its origin is ({:.7g}), not ({:.7g}) (LPS mm)", fmt::join(grid.origin.values, ", "),
                     fmt::join(expected.origin.values, ", "));
}

}  // namespace voxflow
