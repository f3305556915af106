#include "solver/inputs_summary.h"

#include <algorithm>
#include <cmath>

#include "core/image/background.h"

namespace voxflow {
namespace {

double volume_of_voxels(const Grid& grid, std::size_t voxels) {
  return static_cast<double>(voxels) * grid.voxel_volume();
}

double chosen_volume(const Volume& mask) {
  return volume_of_voxels(mask.grid,
                          std::ranges::count_if(mask.voxels(), [](float mark) { return std::abs(mark) > 0; }));
}

}  // namespace

void summarise_inputs(const Pair& pair, Summary& summary) {
  summary.fixed_padding = padded_voxels(pair.fixed);
  summary.moving_padding = padded_voxels(pair.moving);
  const double fixed_volume = volume_of_voxels(pair.fixed.grid, pair.fixed.grid.voxels());
  for (const Volume* mask : {pointer_to(pair.fixed_mask), pointer_to(pair.moving_mask)}) {
    if (mask != nullptr) summary.chosen_share = std::min(summary.chosen_share, chosen_volume(*mask) / fixed_volume);
  }
}

}  // namespace voxflow
