#include "field/in_blocks.h"

#include "device/tiler.h"

namespace voxflow {

Image measured_in_blocks(const Device& device, const Grid& grid, const BlockNeeds& needs,
                         const std::function<Image(const Box&)>& measure) {
  const auto need = [&](const Box& box) {
    return need_of_planes(canonical(cropped(grid, box)).size, needs.planes, needs.per_buffer);
  };
  // Larger blocks gain nothing, unless the halo is wide, and on a CPU they would take the host's memory.
  const std::size_t most_voxels = (1 << 24) + voxel_count({grid.size[0], grid.size[1], 4 * needs.halo[2]});
  const Tiler tiler{.device = device,
                    .size = grid.size,
                    .need = need,
                    .with_halo = halo_of(needs.halo, grid.size),
                    .most_voxels = most_voxels};
  const std::vector<Block> blocks = tiler.blocks();
  if (blocks.size() == 1) return measure(whole(grid.size));
  Image results;
  for (const Block& block : blocks) {
    const Image values = measure(block.padded);
    if (!results.data) results = float_image(grid, values.channels);
    for (int c = 0; c < values.channels; ++c) {
      copy_box({values.volume(0, c), block.padded.size, relative_to(block.padded, block.core)},
               {results.volume(0, c), grid.size, block.core});
    }
  }
  return results;
}

}  // namespace voxflow
