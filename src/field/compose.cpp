#include "field/compose.h"

#include "field/trace.h"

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

}  // namespace voxflow
