#include "solver/field_similarity.h"

#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "solver/assessment.h"

namespace voxflow {

Summary assess_field(Device& device, const Volume& fixed, const Volume& moving, const Field& field,
                     const Options& options) {
  const Grid fixed_grid = canonical(fixed.grid);
  const Grid moving_grid = canonical(moving.grid);
  const std::vector<Level> levels{plan_levels(fixed_grid, moving_grid, options).back()};
  Workspace workspace(fixed_grid, moving_grid, levels, options, storage_for(options.precision, device.info()),
                      device.tuning());
  workspace.allocate(device);
  ImagePyramid fixed_image(device, workspace, Role::Fixed, fixed);
  ImagePyramid moving_image(device, workspace, Role::Moving, moving);
  prepare_both(fixed_image, moving_image, options);
  map_field(device, upload(device, field), inverse(levels[0].units_to_world()), {0 * Mat3{}},
            workspace.planes(levels[0], Workspace::similarity_window).field);
  Summary summary;
  assess_similarity({device, options, levels, workspace, fixed_image, moving_image, {}}, summary);
  return summary;
}

}  // namespace voxflow
