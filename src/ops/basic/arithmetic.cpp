#include "ops/basic/arithmetic.h"

#include "ops/arguments.h"

namespace voxflow {

Planes zeros(Device& device, const Size3& size, int components, Format format) {
  Planes planes = device.lease(size, components, format);
  device.zero(planes.buffer, planes.bytes());
  return planes;
}

void combine(Device& device, double a, const Planes& first, double b, const Planes& second, const Planes& target) {
  device.launch({"combine", {{"FIRST", first.format}, {"SECOND", second.format}, {"TARGET", target.format}}},
                target.size(), {target.layout, target.components, float(a), first, float(b), second, target});
}

void map_field(Device& device, const Planes& source, const Mat3& of_vector, const Affine& of_index,
               const Planes& target) {
  device.launch({"map_field"}, target.size(), {target.layout, to_map({of_vector}), to_map(of_index), source, target});
}

}  // namespace voxflow
