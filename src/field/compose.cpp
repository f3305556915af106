#include "field/compose.h"

#include "field/trace.h"

namespace voxflow {

Field compose_chain(Device& device, const Chain& chain, const Grid& grid) {
  Field field = zero_field(grid);
  for_each_block(device, grid.size, [&](const Box& box) {
    const Grid block = cropped(grid, box);
    download_box(device, Trace(device, chain, block).points({}, block.index_to_world()), box, field);
  });
  return field;
}

}  // namespace voxflow
