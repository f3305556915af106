#include "solver/blocks/block_results.h"

#include <algorithm>

#include "field/invert.h"
#include "field/jacobian.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "solver/assessment.h"
#include "solver/blocks/block_walk.h"
#include "solver/deform/deformable.h"
#include "solver/results.h"

namespace voxflow {
namespace {

Agreement agreement_of(const BlockWalk& walk) {
  Agreement total;
  walk.visit([&](const LoadedBlock& block) {
    total += measure_agreement(walk.job.device, block.workspace, block.level, block.channels[0].fixed,
                               block.channels[0].moving, walk.alignment);
  });
  return total;
}

}  // namespace

void unfold_in_blocks(const BlockJob& job, const Level& finest, const Warn& warn, HostPlanes& field) {
  const auto padded = [&](const Box& core) { return grown(core, {8, 8, 8}, field.size()); };
  const std::vector<Box> cores = job.blocks(field.size(), 10 * sizeof(float), padded);
  // A repair changes the halo too, where it may fold a neighbour; so the last round must find nothing.
  constexpr int most_rounds = 20;
  for (int round = 0; round < most_rounds; ++round) {
    bool has_repaired = false;
    for (const Box& core : cores) {
      const Box box = padded(core);
      const Planes part = field.load(job.device, box, Format::Float);
      const FoldRepair repair = repair_folds(job.device, part, finest.spacing, job.device.allocate(box.size, 3),
                                             job.device.allocate(box.size, 1));
      if (repair.passes == 0) continue;
      warn_of_shrinking(repair, warn);
      field.store(job.device, part, box, box);
      has_repaired = true;
    }
    if (!has_repaired) return;
  }
  throw DeviceError("the field folds too badly to be repaired in blocks; try a lower lambda, or more device memory");
}

void assess_in_blocks(const BlockJob& job, const Level& finest, const HostChannel& images, const HostPlanes& field,
                      bool has_initial_field, const Warn& warn, Summary& summary) {
  const Agreement after =
      agreement_of({job, finest, {&images, 1}, summary.alignment, [&](const Box& box) { return field.crop(box); }});
  const Agreement before =
      agreement_of({job, finest, {&images, 1}, {}, [](const Box& box) { return HostPlanes(box.size, 3); }});
  conclude_assessment(before, after, job.options, has_initial_field, warn, summary);
}

Field export_in_blocks(const BlockJob& job, const Level& finest, const HostPlanes& field, const Grid& fixed,
                       const Affine& alignment) {
  Field exported(fixed);
  for (const Box& box : job.blocks(field.size(), 6 * sizeof(float), std::identity())) {
    const Grid block = cropped(finest.fixed, box);
    const Planes part = field.load(job.device, box, Format::Float);
    map_field(job.device, part, alignment.linear * finest.units_to_world(), displacement_on(block, alignment), part);
    require_finite(job.device, part);
    const Box stored = box_covering(fixed, block, 0);
    const Buffer dense = job.device.allocate(3 * stored.voxels() * sizeof(float));
    pack(job.device, part, cropped(fixed, stored), dense);
    for (int axis = 0; axis < 3; ++axis) {
      read_box(job.device, dense, stored.size, axis, whole(stored.size),
               {exported.volume(0, axis), fixed.size, stored});
    }
  }
  return exported;
}

void derive_results_in_blocks(Device& device, const Pair& pair, const Wanted& wanted, Registration& result) {
  Summary& summary = result.summary;
  summary.folded_voxels =
      std::ranges::count_if(least_jacobian_of(device, result.field).voxels(), [](float least) { return least <= 0; });
  result.jacobian = jacobian_of(device, result.field);
  const auto [least, greatest] = std::ranges::minmax(result.jacobian->voxels());
  summary.least_jacobian = least;
  summary.greatest_jacobian = greatest;
  if (!wanted.jacobian) result.jacobian.reset();
  if (wanted.inverse) result.inverse = invert_field(device, result.field, pair.moving.grid, summary.alignment).field;
  if (wanted.warped) add_warped_by_chain(device, pair, wanted.fill, result);
}

}  // namespace voxflow
