#include "solver/blocks/block_start.h"

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "field/trace.h"
#include "ops/basic/arithmetic.h"
#include "solver/align/alignment.h"
#include "solver/blocks/block_walk.h"

namespace voxflow {

Affine alignment_of_start(const Pair& pair, const Field& start) {
  if (!overlap(pair.fixed.grid, start.grid, {})) throw UnusableStart("it does not overlap the fixed volume");
  return checked_alignment(
      {.fixed = {pair.fixed.grid, {}}, .moving = {pair.moving.grid, {}}, .start = closest_affine(start)}, nullptr, {});
}

HostPlanes deformation_of_start(Device& device, const Field& start, const Level& finest, const Affine& alignment) {
  Chain chain;
  chain.emplace_back(start);
  const Affine to_units{inverse(finest.units_to_world())};
  HostPlanes deformation(finest.fixed.size, 3);
  for_each_block(device, finest.fixed.size, [&](const Box& box) {
    const Grid block = cropped(finest.fixed, box);
    Trace trace(device, chain, block);
    deformation.store(device, trace.points(to_units * inverse(alignment), to_units * block.index_to_world()), box, box);
  });
  return deformation;
}

HostChannel warped_in_blocks(const BlockJob& job, const Level& finest, const HostChannel& images,
                             const Affine& alignment, const HostPlanes& deformation) {
  HostPlanes warped(finest.fixed.size, 2);
  BlockWalk{job, finest, {&images, 1}, alignment, [&](const Box& box) { return deformation.crop(box); }}.visit(
      [&](const LoadedBlock& block) {
        const LevelPlanes planes = block.workspace.planes(block.level, job.options.window);
        warp(job.device, planes.field, block.level.spacing, block.level.to_moving(alignment), block.channels[0].moving,
             {}, planes.warped);
        warped.store(job.device, planes.warped, block.padded, block.core, block.workspace.buffer(Workspace::Dual));
      });
  return {images.fixed, {warped.take(0), warped.take(1)}, images.use};
}

void append_in_blocks(Device& device, const Level& finest, const HostPlanes& deformation, HostPlanes& field) {
  const Mat3 to_voxels = Mat3::diagonal(finest.in_voxels(1));
  const auto as_point = [](const Size3& index) { return Vec3(index[0], index[1], index[2]); };
  for_each_block(device, field.size(), [&](const Box& box) {
    const Planes own = field.load(device, box, Format::Float);
    const auto [least, greatest] = range_of_vectors(device, own);
    const Box reach = box_around(as_point(box.first) + to_voxels * least,
                                 as_point(box.first) + as_point(box.size) + to_voxels * greatest, 1, field.size());
    const Planes sum = device.allocate(box.size, 3);
    require_room_for_part(device, reach.size, 4 * sizeof(float));
    resample(device, deformation.load(device, reach, Format::Float),
             {.offset = as_point(box.first) - as_point(reach.first)}, own, to_voxels, std::nullopt, sum);
    combine(device, 1, own, 1, sum, sum);
    field.store(device, sum, box, box);
  });
}

}  // namespace voxflow
