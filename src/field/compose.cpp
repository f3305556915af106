#include "field/compose.h"

#include <algorithm>

#include "field/folds.h"
#include "field/jacobian.h"
#include "field/trace.h"
#include "ops/basic/arithmetic.h"

namespace voxflow {

Field compose_chain(Device& device, const Chain& chain, const Grid& grid) {
  Field field(grid);
  output_tiler(device, grid.size, Trace::planes + 3).run([&](const Block& block) {
    const Grid block_grid = cropped(grid, block.core);
    Trace trace(device, block_grid);
    if (!trace.follow(chain, block)) return false;
    download_box(device, trace.points({}, block_grid.index_to_world()), block.core, field);
    return true;
  });
  return field;
}

Field coarsened_field(Device& device, const Field& field, const Grid& grid, bool may_fold) {
  Field coarse = compose_chain(device, {field}, grid);
  if (may_fold || std::ranges::min(least_jacobian_of(device, coarse).voxels()) > 0) return coarse;
  const Planes planes = upload_box(device, coarse, whole(grid.size));
  map_field(device, planes, inverse(grid.direction), {0 * Mat3{}}, planes);
  repair_folds(device, planes, grid.spacing);
  map_field(device, planes, grid.direction, {0 * Mat3{}}, planes);
  download_box(device, planes, whole(grid.size), coarse);
  return coarse;
}

}  // namespace voxflow
