#include "ops/field/jacobian.h"

#include "ops/arguments.h"

namespace voxflow {

void jacobian(Device& device, const Planes& field, const Mat3& voxel, Determinant which, const Planes& determinants,
              const Planes& copy) {
  device.launch({"jacobian"}, field.size(),
                {field.layout, to_map({voxel}), float(1 / determinant(voxel)), int{which == Determinant::Least}, field,
                 determinants, copy});
}

void erode(Device& device, const Planes& source, const Planes& target) {
  device.launch({"erode"}, source.size(), {source.layout, source, target});
}

void unfold(Device& device, const Planes& field, const Vec3& spacing, const Planes& determinants, double least,
            const Planes& relaxed) {
  Vec3 weights;
  for (int axis = 0; axis < 3; ++axis) weights[axis] = field.size()[axis] > 1 ? 1 / (spacing[axis] * spacing[axis]) : 0;
  const double total = 2 * dot(weights, {1, 1, 1});
  device.launch(
      {"unfold"}, field.size(),
      {field.layout, per_axis((total > 0 ? 1 / total : 0) * weights), float(least), determinants, field, relaxed});
}

}  // namespace voxflow
