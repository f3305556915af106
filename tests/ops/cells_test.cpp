// Steps that are solved on cells.
#include "ops/cells/pooled_step.h"
#include "ops/kernel_fixture.h"
#include "reference/sampling.h"

namespace voxflow {
namespace {

/// Cells of 1×2×3 voxels.
Cells cells_over(const Size3& size) { return {size, Vec3(1, 2.5, 4), 3}; }

/// Over as many voxels as the fullest cell has, of which those beyond the border are 0.
ExactImage cell_shares(const ExactImage& image, const Cells& cells) {
  ExactImage sums(cells.size, image.components);
  const int fullest = std::min(image.size[1], 2) * std::min(image.size[2], 3);
  for_each_voxel(image.size, [&](const Voxel& voxel) {
    for (int plane = 0; plane < image.components; ++plane)
      sums({voxel[0], voxel[1] / 2, voxel[2] / 3}, plane) += image.at(voxel, plane) / fullest;
  });
  return sums;
}

ExactImage cell_means(const ExactImage& image, const Cells& cells) {
  const ExactImage sums = cell_shares(image, cells);
  const ExactImage counts = cell_shares(ExactImage(image.size, 1, 1), cells);
  return reference::tabulate(cells.size, image.components,
                             [&](const Voxel& cell, int plane) { return sums.at(cell, plane) / counts.at(cell); });
}

/// The maps y ↦ y − K·y − c, for an unknown that is y + offset.
ExactImage with_origin_moved(const ExactImage& maps, const ExactImage& offset) {
  return reference::tabulate(maps.size, 9, [&](const Voxel& voxel, int plane) {
    if (plane < 6) return maps.at(voxel, plane);
    const int row = plane - 6;
    double moved = maps.at(voxel, plane);
    for (int column = 0; column < 3; ++column)
      moved -= maps.at(voxel, row == column ? row : 6 - row - column) * offset.at(voxel, column);
    return moved;
  });
}

TEST_P(AnyKernel, PoolsProximalMaps) {
  const Cells cells = cells_over(size);
  const ExactImage maps = noise(9, -0.5, 0.5);
  const ExactImage base = noise(3, -1, 1);
  const ExactImage maps_of_step = with_origin_moved(maps, mix(-1, base, 0, base));
  const StepProblem pooled = pool(device, {}, {stored(maps), stored(base)}, cells);
  EXPECT_TRUE(agrees(pooled.data_term, with_origin_moved(cell_shares(maps_of_step, cells), cell_means(base, cells))));
}

TEST_P(AnyKernel, PoolsResiduals) {
  const Cells cells = cells_over(size);
  const ExactImage data = noise(4, -1, 1);
  const ExactImage base = noise(3, -1, 1);
  const ExactImage maps_of_step = reference::tabulate(size, 9, [&](const Voxel& voxel, int plane) {
    const Vec3 g = data.vector(voxel);
    const double residual = data.at(voxel, 3) + dot(g, base.vector(voxel));
    const int c = plane % 3;
    const Vec3 entries(g[c] * g[c], g[(c + 1) % 3] * g[(c + 2) % 3], g[c] * residual);
    return entries[plane / 3] / (dot(g, g) + std::max(std::abs(residual), 0.4) / 1.5);
  });
  const StepProblem pooled =
      pool(device, {.lambda = 3, .huber_data = 0.4, .tau = 0.5}, {stored(data), stored(base)}, cells);
  EXPECT_TRUE(agrees(pooled.base, cell_means(base, cells)));
  EXPECT_TRUE(agrees(pooled.data_term, with_origin_moved(cell_shares(maps_of_step, cells), cell_means(base, cells))));
}

TEST_P(AnyKernel, SpreadsAStep) {
  const Cells cells = cells_over(size);
  const ExactImage step = noise(cells.size, 3, -1, 1);
  const ExactImage expected = reference::tabulate(size, 3, [&](const Voxel& voxel, int axis) {
    return reference::trilinear(step, Vec3(voxel[0], (voxel[1] - 0.5) / 2, (voxel[2] - 1.0) / 3), axis);
  });
  EXPECT_TRUE(agrees(spread(device, stored(step), cells, size), expected, 1e-5));
}

}  // namespace
}  // namespace voxflow
