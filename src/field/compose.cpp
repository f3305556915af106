#include "field/compose.h"

#include "field/trace.h"
#include "ops/transfer.h"

namespace voxflow {

Field compose_chain(Device& device, const Chain& chain, const Grid& grid) {
  Field field{grid, {}};
  for (std::vector<float>& component : field.components) component.resize(grid.voxels());
  for_each_block(device, grid.size, [&](const Box& box) {
    const Grid block = cropped(grid, box);
    Trace trace(device, chain, block);
    const auto components = download(device, trace.points({}, block.index_to_world()), {box.size});
    for (int axis = 0; axis < 3; ++axis)
      copy_box({pixels_of(components[axis]), box.size}, {pixels_of(field.components[axis]), grid.size, box});
  });
  return field;
}

}  // namespace voxflow
