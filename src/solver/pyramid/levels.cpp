#include "solver/pyramid/levels.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

constexpr int fewest_voxels = 4;
/// In voxels across; on finer levels, shading hardly varies within a window. No round size ties with this one.
constexpr double widest_detrended_level = 63.7;

int voxels_at(const Grid& grid, int axis, double spacing) {
  // With 0.5, every even size would be a tie that the last digit of a spacing decides.
  return static_cast<int>(
      std::min<double>(std::floor((grid.size[axis] - 1) * grid.spacing[axis] / spacing + 0.501) + 1, grid.size[axis]));
}

/// The median extent, but at least half the longest, as motion along a long and narrow volume can be large too.
double extent_across(const Grid& grid) {
  std::vector<double> extents;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] > 1) extents.push_back(grid.size[axis] * grid.spacing[axis]);
  }
  std::ranges::sort(extents);
  return extents.empty() ? 0 : std::max(extents[(extents.size() - 1) / 2], extents.back() / 2);
}

/// An axis that is too short to be coarsened further counts as stretched to one unit, or its fine voxels would set
/// the size of every window and step.
Vec3 spacing_in_units(const Grid& full, const Grid& level, double target) {
  double unit = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_held_back = level.size[axis] == 1 || voxels_at(full, axis, target) < level.size[axis];
    if (!is_held_back) unit = std::min(unit, level.spacing[axis]);
  }
  unit = std::min(unit, 1.5 * target);
  Vec3 spacing;
  for (int axis = 0; axis < 3; ++axis)
    spacing[axis] = level.size[axis] > 1 ? std::max(level.spacing[axis] / unit, 1.0) : 1;
  return spacing;
}

}  // namespace

Grid coarsened(const Grid& grid, double spacing) {
  Grid result = grid;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] <= fewest_voxels) continue;
    result.size[axis] = std::max(voxels_at(grid, axis, spacing), fewest_voxels);
    result.spacing[axis] *= (grid.size[axis] - 1.0) / (result.size[axis] - 1);
  }
  return result;
}

double mean_extent(const Grid& grid) {
  double product = 1;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] == 1) continue;
    product *= grid.size[axis] * grid.spacing[axis];
    ++axes;
  }
  return axes > 0 ? std::pow(product, 1.0 / axes) : grid.finest_spacing();
}

double rounded_scale(const Affine& map) {
  return std::exp2(std::round(2 * std::log2(std::abs(determinant(map.linear))) / 3) / 2);
}

std::vector<Level> plan_levels(const Grid& fixed, const Grid& moving, const Options& options, const Affine& alignment) {
  std::vector<Level> levels;
  for (int number = 0; number < options.max_levels; ++number) {
    const double growth = std::pow(options.ratio, number);
    const double target = fixed.finest_spacing() * growth;
    if (number > 0 && extent_across(fixed) * 1.0001 < options.coarsest * target) break;
    const Grid grid = coarsened(fixed, target);
    levels.insert(levels.begin(),
                  {number, std::log2(growth), grid, coarsened(moving, target * rounded_scale(alignment)),
                   spacing_in_units(fixed, grid, target)});
    if (number > 0 && options.residual != Residual::Raw && extent_across(fixed) < widest_detrended_level * target)
      levels.front().trend = options.trend_sigma;
  }
  return levels;
}

std::vector<Level> plan_levels(const Pair& pair, const SolverGrids& grids, const Options& options,
                               const Affine& alignment) {
  const Grid fixed = canonical(pair.fixed.grid);
  // The options name the fixed file's own axes.
  const Vec3 turned = (fixed.world_to_index() * pair.fixed.grid.index_to_world()).linear *
                      Vec3(options.axes[0], options.axes[1], options.axes[2]);
  std::vector<Level> levels = plan_levels(grids.fixed, grids.moving, options, alignment);
  for (Level& level : levels)
    level.free_axes = {std::round(std::abs(turned[0])), std::round(std::abs(turned[1])),
                       std::round(std::abs(turned[2]))};
  return levels;
}

}  // namespace voxflow
