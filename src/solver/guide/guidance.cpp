#include "solver/guide/guidance.h"

#include <algorithm>

#include "ops/data_term/features.h"
#include "solver/terms/feature_term.h"

namespace voxflow {

GuidanceShape shape_of(const Guidance& guidance) {
  GuidanceShape shape{guidance.landmarks.has_value()};
  if (guidance.labels) shape.labels = {(*guidance.labels)[0].grid, (*guidance.labels)[1].grid};
  if (guidance.rigid_mask) shape.rigid_mask = guidance.rigid_mask->grid;
  if (guidance.incompressible_mask) shape.incompressible_mask = guidance.incompressible_mask->grid;
  return shape;
}

Guidance hollow_guidance(const GuidanceShape& shape) {
  Guidance guidance;
  if (shape.has_landmarks) guidance.landmarks = Named<LandmarkPairs>{};
  if (shape.labels) guidance.labels = std::make_shared<const LabelMaps>();
  if (shape.rigid_mask) guidance.rigid_mask = Named<Volume>{};
  if (shape.incompressible_mask) guidance.incompressible_mask = Named<Volume>{};
  return guidance;
}

std::size_t host_bytes_of(const GuidanceShape& shape, const Grid& fixed, const Grid& moving, bool in_blocks) {
  std::size_t bytes = 0;
  for (const std::optional<Grid>& mask : {shape.rigid_mask, shape.incompressible_mask}) {
    // As it is given, on the fixed grid, and on the level at hand.
    if (mask) bytes += 4 * mask->voxels() + 8 * fixed.voxels();
  }
  if (!shape.labels) return bytes;
  bytes += 4 * ((*shape.labels)[0].voxels() + (*shape.labels)[1].voxels());
  const std::size_t painted =
      std::min(fixed.voxels(), most_feature_voxels) + std::min(moving.voxels(), most_feature_voxels);
  return bytes + painted * (in_blocks ? 4 + 6 * feature_planes : 4);
}

}  // namespace voxflow
