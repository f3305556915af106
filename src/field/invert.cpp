#include "field/invert.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/geometry/closest_affine.h"
#include "field/trace.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

/// The field is split into x ↦ affine(x + rest(x)), so that Newton's method starts close, whatever the rotation.
/// This is `rest`, in voxels.
Planes rest_of_field(Device& device, const Field& field, const Box& box, const Affine& back) {
  Planes rest = upload_box(device, field, box);
  const Affine to_index{field.grid.world_to_index().linear};
  map_field(device, rest, to_index.linear * back.linear, to_index * displacement_on(cropped(field.grid, box), back),
            rest);
  return rest;
}

double greatest_size(Device& device, const Planes& vectors) {
  const auto [low, high] = range_of_vectors(device, vectors);
  return std::max({-low[0], -low[1], -low[2], high[0], high[1], high[2]});
}

/// False if the part of the field that the block comes from does not fit.
bool invert_block(Device& device, const Field& field, const Affine& back, const Block& block, Inversion& inversion) {
  const Box& box = block.core;
  const Grid grid = cropped(inversion.field.grid, box);
  const Planes result = device.allocate(box.size, 3);
  const Planes spare = device.allocate(box.size, 3);
  // Where the points come from is known only afterwards, so the part that is read widens until it holds them all.
  for (int margin = 16;; margin *= 2) {
    const Box part = box_covering(field.grid, grid, margin, back);
    if (!block.fits(block.need + need_of_field(part))) return false;
    const Planes rest = rest_of_field(device, field, part, back);
    const Affine to_rest = cropped(field.grid, part).world_to_index() * back * grid.index_to_world();
    invert(device, rest, {1, 1, 1}, to_rest, result);
    if (greatest_size(device, result) >= margin && part.size != field.grid.size) continue;
    resample(device, rest, to_rest, result, {}, std::nullopt, spare);
    combine(device, 1, spare, 1, result, spare);
    inversion.worst_error = std::max(inversion.worst_error, greatest_size(device, spare));
    break;
  }
  map_field(device, result, field.grid.index_to_world().linear, displacement_on(grid, back), result);
  download_box(device, result, box, inversion.field);
  return true;
}

}  // namespace

Inversion invert_field(Device& device, const Field& field, const Grid& grid, const std::optional<Affine>& affine_part) {
  const Affine closest = affine_part ? *affine_part : closest_affine(field);
  const Affine back = std::abs(determinant(closest.linear)) > 1e-6 ? inverse(closest) : Affine{};
  Inversion inversion{Field(grid)};
  // Three fields: the result, a spare one and the packed copy.
  output_tiler(device, grid.size, 9).run([&](const Block& block) {
    return invert_block(device, field, back, block, inversion);
  });
  return inversion;
}

}  // namespace voxflow
