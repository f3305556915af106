#include "solver/align/alignment.h"

#include <fmt/core.h>

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "core/text/spelling.h"
#include "solver/align/pose_search.h"
#include "solver/align/pose_starts.h"
#include "solver/memory/memory_plan.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// Points are drawn from the fixed volume, unless most of them would miss the moving one.
bool should_draw_from_moving(const Region& fixed, const Region& moving) {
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

std::optional<Affine> search_either_way(const SolverJob& job, const Comparison& images, const Grid& fixed_grid,
                                        const Grid& moving_grid) {
  const std::optional<AlignedVolume> fixed = unless_constant(job.device, images.fixed, fixed_grid);
  const std::optional<AlignedVolume> moving = unless_constant(job.device, images.moving, moving_grid);
  if (!fixed || !moving) return std::nullopt;
  if (!should_draw_from_moving(fixed->region, moving->region))
    return search_pose(job.device, job.options, *fixed, *moving);
  const std::optional<Affine> backwards = search_pose(job.device, job.options, *moving, *fixed);
  return backwards ? std::optional(inverse(*backwards)) : std::nullopt;
}

/// The search never looks at more than 128 voxels across, so a reduced level serves as well.
const Level& level_to_align(const SolverJob& job, const std::vector<Level>& levels) {
  Options aligning = job.options;
  aligning.max_levels = 1;
  aligning.warps = {{0}};
  const auto found = std::find_if(levels.rbegin(), levels.rend(), [&](const Level& level) {
    constexpr std::size_t enough_voxels = 1 << 25;
    return level.fixed.voxels() <= enough_voxels &&
           !plan_memory(job.device, {level.fixed, level.moving}, aligning, {}).in_blocks;
  });
  if (found == levels.rend())
    throw DeviceError("too little device memory for the alignment, even on the coarsest level");
  return *found;
}

std::optional<Affine> alignment_of_start(const Pair& pair) {
  if (const Affine* affine = std::get_if<Affine>(&pair.start)) return *affine;
  const Field* field = std::get_if<Field>(&pair.start);
  if (field == nullptr) return std::nullopt;
  if (!overlap(pair.fixed.grid, field->grid, {})) throw UnusableStart("it does not overlap the fixed volume");
  return closest_affine(*field);
}

}  // namespace

Affine find_alignment(const SolverJob& job, const SolverGrids& grids, const Comparison& images,
                      const std::vector<Level>& levels) {
  const auto& [fixed, moving] = grids;
  if (job.options.align == Align::None) return {};
  if (job.options.align == Align::Center) return {.offset = moving.center() - fixed.center()};
  const Affine plain = plain_start(fixed, moving);
  if (job.is_resident) return search_either_way(job, images, fixed, moving).value_or(plain);
  const Level& level = level_to_align(job, levels);
  return search_either_way(job, reduced(job, images, level), level.fixed, level.moving).value_or(plain);
}

Affine checked_alignment(const Pair& pair, const std::function<Affine()>& find) {
  const std::optional<Affine> given = alignment_of_start(pair);
  if (given && !(determinant(given->linear) > 0)) throw UnusableStart("it mirrors or flattens space");
  const Affine alignment = given ? *given : find();
  if (overlap(pair.fixed.grid, pair.moving.grid, alignment)) return alignment;
  throw NoOverlap(fmt::format("the volumes do not overlap{}: the fixed one spans {}, and the moving one {}; use {}",
                              given ? " after " + setting("init") : "", describe_extent(pair.fixed.grid),
                              describe_extent(pair.moving.grid), setting("align")));
}

}  // namespace voxflow
