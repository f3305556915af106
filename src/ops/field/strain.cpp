#include "ops/field/strain.h"

#include "ops/arguments.h"

namespace voxflow {

void world_gradient(Device& device, const Planes& field, int component, const Mat3& to_index, const Planes& gradient) {
  device.launch({"world_gradient"}, field.size(),
                {field.layout, component, to_map({transpose(to_index)}), field.first(1), gradient});
}

void strain(Device& device, const std::array<Planes, 3>& gradient, const Mat3& projection, StrainTensor kind,
            const Planes& tensor, const Planes& invariants) {
  device.launch({"strain"}, tensor.size(),
                {tensor.layout, to_map({projection}), kind == StrainTensor::GreenLagrange ? 1.0F : 0.0F, gradient[0],
                 gradient[1], gradient[2], tensor, invariants});
}

void take_logarithm(Device& device, const Planes& values) {
  device.launch({"logarithm"}, values.size(), {values.layout, InOut{values}});
}

}  // namespace voxflow
