#include "field/measure/quality.h"

#include "field/compose.h"
#include "field/jacobian.h"

namespace voxflow {
namespace {

/// Calls `visit` with each voxel's coordinates and its linear index.
template <typename Visit>
void visit_indices(const Size3& size, Visit visit) {
  std::size_t voxel = 0;
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) visit(Vec3(x, y, z), voxel++);
    }
  }
}

bool lies_between(const Vec3& point, const Vec3& low, const Vec3& high) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return point[axis] >= low[axis] && point[axis] <= high[axis]; });
}

}  // namespace

VoxelSelection box_of_points(const Grid& grid, const std::vector<Vec3>& points) {
  const Mat3 to_axes = inverse(grid.direction);
  Vec3 low(INFINITY, INFINITY, INFINITY);
  Vec3 high;
  for (const Vec3& point : points) {
    // Landmarks often lie halfway between voxels. This order of operations rounds those as ITK does.
    const Vec3 from_origin = to_axes * (point - grid.origin);
    for (int axis = 0; axis < 3; ++axis) {
      const double nearest =
          std::clamp(std::floor(from_origin[axis] / grid.spacing[axis] + 0.5), 0.0, grid.size[axis] - 1.0);
      low[axis] = std::min(low[axis], nearest);
      high[axis] = std::max(high[axis], nearest);
    }
  }
  VoxelSelection box(grid.voxels());
  visit_indices(grid.size, [&](const Vec3& index, std::size_t voxel) { box[voxel] = lies_between(index, low, high); });
  return box;
}

Plausibility measure_plausibility(Device& device, const Field& field, const VoxelSelection& selection) {
  constexpr double least_counted = 0.01;
  const Volume least = least_jacobian_of(device, field);
  const Volume central = jacobian_of(device, field);
  Plausibility found;
  for (std::size_t voxel = 0; voxel < selection.size(); ++voxel) {
    const std::size_t folds = least.voxels()[voxel] <= 0 ? 1 : 0;
    found.folded_anywhere += folds;
    if (!selection[voxel]) continue;
    found.folded += folds;
    found.jacobian.add(central.voxels()[voxel]);
    found.log_jacobian.add(std::log(std::max<double>(central.voxels()[voxel], least_counted)));
  }
  return found;
}

Moments inverse_error(Device& device, const Field& field, Chain inverse, const VoxelSelection& selection) {
  const Grid grid = field.grid;
  const bool has_grid = std::holds_alternative<Field>(inverse.front());
  const Grid other = has_grid ? std::get<Field>(inverse.front()).grid : Grid{};
  inverse.emplace(inverse.begin(), field);
  const Field round_trip = compose_chain(device, inverse, grid);
  const Affine to_world = grid.index_to_world();
  const Affine to_other = other.world_to_index();
  // Beyond its outer voxel centres, a field repeats its border, so even an exact inverse errs there.
  Vec3 margin;
  for (int axis = 0; axis < 3; ++axis) margin[axis] = other.size[axis] == 1 ? 0.5 : 1e-3;
  const Vec3 end = Vec3(other.size[0] - 1, other.size[1] - 1, other.size[2] - 1) + margin;
  Moments errors;
  visit_indices(grid.size, [&](const Vec3& index, std::size_t voxel) {
    const Vec3 arrival = to_other(to_world(index) + field.at(voxel));
    if (selection[voxel] && (!has_grid || lies_between(arrival, -1 * margin, end)))
      errors.add(norm(round_trip.at(voxel)));
  });
  return errors;
}

}  // namespace voxflow
