#include "solver/start/trial_pair.h"

#include <algorithm>

#include "core/parallel.h"
#include "solver/memory/memory_plan.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

bool is_moving_the_source(const Region& fixed, const Region& moving) {
  if (fixed.is_solid() != moving.is_solid()) return fixed.is_solid();
  double share = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!fixed.is_flat(axis) && !moving.is_flat(axis)) share *= moving.extent[axis] / fixed.extent[axis];
  }
  return share < 0.5;
}

std::optional<AlignedVolume> unless_constant(Device& device, const StoredImage& image, const Grid& grid) {
  const MaskedImage voxels = image.load(whole(grid.size));
  const Mass mass = measure_mass(device, voxels);
  if (mass.contrast == 0) return std::nullopt;
  return AlignedVolume{voxels, {grid, mass}, mass.contrast};
}

std::optional<TrialPair> whole_pair(Device& device, const Comparison& images, const SolverGrids& grids) {
  const std::optional<AlignedVolume> fixed = unless_constant(device, images.fixed, grids.fixed);
  const std::optional<AlignedVolume> moving = unless_constant(device, images.moving, grids.moving);
  if (!fixed || !moving) return std::nullopt;
  if (is_moving_the_source(fixed->region, moving->region)) return TrialPair{{*moving}, {*fixed}, true};
  return TrialPair{{*fixed}, {*moving}, false};
}

/// No search looks at more than 128 voxels across, so a reduced level serves as well.
Level level_to_align(const SolverJob& job, const SolverGrids& grids) {
  Options aligning = job.options;
  aligning.align = Align::Affine;
  aligning.warps = {{0}};
  aligning.ratio = 1.25;
  aligning.coarsest = 8;
  aligning.max_levels = Options{}.max_levels;
  const std::vector<Level> levels = plan_levels(grids.fixed, grids.moving, aligning);
  aligning.max_levels = 1;
  aligning.chooses = false;
  const auto found = std::find_if(levels.rbegin(), levels.rend(), [&](const Level& level) {
    constexpr std::size_t enough_voxels = 1 << 25;
    return level.fixed.voxels() <= enough_voxels &&
           !plan_memory(job.device, {level.fixed, level.moving}, aligning, {}).in_blocks;
  });
  if (found == levels.rend())
    throw DeviceError("too little device memory for the alignment, even on the coarsest level");
  return *found;
}

}  // namespace

void TrialPair::find_blanks(const Pair& pair, const std::array<ValueRange, 2>& ranges) {
  source_volume = is_reversed ? &pair.moving : &pair.fixed;
  target_volume = is_reversed ? &pair.fixed : &pair.moving;
  parallel_for(2, [&](std::size_t role) {
    std::optional<Blank>& blank = ((role == 1) == is_reversed ? source : target).blank;
    blank = find_blank(role == 0 ? pair.fixed : pair.moving);
    const auto [low, high] = ranges[role];
    if (blank) blank->value = static_cast<float>(std::clamp((blank->value - low) / (high - low), 0.0, 1.0));
  });
}

std::optional<TrialPair> trial_pair(const SolverJob& job, const SolverGrids& grids, const Comparison& images) {
  if (job.is_resident) return whole_pair(job.device, images, grids);
  const Level level = level_to_align(job, grids);
  return whole_pair(job.device, reduced(job, images, level), {level.fixed, level.moving});
}

}  // namespace voxflow
