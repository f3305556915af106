#include "field/jacobian.h"

#include "ops/basic/transfer.h"
#include "ops/field/jacobian.h"
#include "ops/field/strain.h"

namespace voxflow {
namespace {

Volume determinants_of(Device& device, const Field& field, const JacobianOptions& options, Determinant which) {
  constexpr int most_planes = 5;
  return Volume(options.in_blocks(device, field, most_planes, [&](const Field& block) {
    const Grid grid = canonical(block.grid);
    Planes determinants = device.allocate(grid.size, 1);
    jacobian(device, options.deformation(device, block), grid.index_to_world().linear, which, determinants);
    determinants = options.smoothed(device, determinants, grid);
    if (options.log) take_logarithm(device, determinants);
    return download(device, determinants, block.grid);
  }));
}

}  // namespace

Volume jacobian_of(Device& device, const Field& field, const JacobianOptions& options) {
  return determinants_of(device, field, options, Determinant::Mean);
}

Volume least_jacobian_of(Device& device, const Field& field) {
  return determinants_of(device, field, {}, Determinant::Least);
}

}  // namespace voxflow
