#include "solver/shading/matches.h"

#include <algorithm>
#include <map>

#include "core/image/nearest_voxel.h"
#include "core/numerics/percentile.h"
#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {
namespace {

constexpr int shading_sites = 8192;

float value_in_world(const Volume& volume, const Vec3& point) {
  return nearest_voxel(volume, volume.grid.world_to_index()(point));
}

bool is_shown(const std::optional<Volume>& mask, const Vec3& point) {
  return !mask || std::abs(value_in_world(*mask, point)) > 0;
}

/// Trilinear. NaN beyond the outer voxels' centres, and beside padding or what the mask hides.
double interpolated(const Volume& volume, const std::optional<Volume>& mask, const Vec3& index) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 voxel;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      voxel[axis] = std::floor(index[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(index[axis] - voxel[axis]);
    }
    if (weight <= 1e-4) continue;
    if (!is_shown(mask, volume.grid.index_to_world()(voxel))) return NAN;
    sum += weight * nearest_voxel(volume, voxel);
  }
  return sum;
}

/// Interpolation lowers the contrast. So both volumes are read halfway to the moving one's nearest voxel, which costs
/// them the same.
std::array<double, 2> values_near(const Pair& pair, const Vec3& point, const Vec3& target) {
  const Vec3 index = pair.moving.grid.world_to_index()(target);
  Vec3 halfway;
  for (int axis = 0; axis < 3; ++axis) halfway[axis] = (std::round(index[axis]) - index[axis]) / 2;
  const Vec3 in_world = pair.moving.grid.index_to_world().linear * halfway;
  return {interpolated(pair.fixed, pair.fixed_mask, pair.fixed.grid.world_to_index()(point + in_world)),
          interpolated(pair.moving, pair.moving_mask, index + halfway)};
}

}  // namespace

Matches find_matches(const Pair& pair, const Field& field) {
  const CanonicalVoxels fixed(pair.fixed);
  const std::array components{Volume(field, 0, 0), Volume(field, 0, 1), Volume(field, 0, 2)};
  const Affine to_world = fixed.grid().index_to_world();
  const Affine to_voxel = pair.fixed.grid.world_to_index();
  Matches matches;
  std::map<float, int> even_sites;
  std::vector<double> steepnesses;
  const auto sites = static_cast<int>(std::min<std::size_t>(shading_sites, fixed.grid().voxels()));
  for (int site = 0; site < sites; ++site) {
    const Size3 voxel = fixed.scattered(site);
    const float own = fixed.at(voxel);
    double steepness = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Size3 other = voxel;
      other[axis] = std::min(std::abs(voxel[axis] - 1), fixed.grid().size[axis] - 1);
      steepness += std::pow(own - fixed.at(other), 2) / 3;
    }
    if (steepness == 0) ++even_sites[own];
    const Vec3 point = to_world(Vec3(voxel[0], voxel[1], voxel[2]));
    Vec3 target = point;
    for (int axis = 0; axis < 3; ++axis) target[axis] += value_in_world(components[axis], point);
    const auto [in_fixed, in_moving] = values_near(pair, point, target);
    if (steepness == 0 || !std::isfinite(steepness + in_fixed + in_moving)) continue;
    matches.voxels.push_back(to_voxel(point));
    matches.fixed.push_back(in_fixed);
    matches.moving.push_back(in_moving);
    steepnesses.push_back(std::sqrt(steepness));
  }
  matches.steepness = percentile_of(steepnesses, 50);
  const auto commonest = std::ranges::max_element(even_sites, {}, [](const auto& each) { return each.second; });
  if (commonest != even_sites.end() && commonest->second > sites / 100) matches.blank = commonest->first;
  return matches;
}

}  // namespace voxflow
