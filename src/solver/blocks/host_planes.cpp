#include "solver/blocks/host_planes.h"

#include "field/trace.h"
#include "ops/basic/transfer.h"

namespace voxflow {

HostPlanes::HostPlanes(const Size3& size, int components) : values_(float_image({size}, components)) {}

HostPlanes HostPlanes::crop(const Box& box) const {
  HostPlanes part(box.size, components());
  for (int c = 0; c < components(); ++c) copy_box({pixels_of((*this)[c]), size(), box}, {pixels_of(part[c]), box.size});
  return part;
}

void HostPlanes::load(Device& device, const Box& box, const Buffer& dense, const Planes& target) const {
  for (int c = 0; c < components(); ++c) upload_box(device, {pixels_of((*this)[c]), size(), box}, dense, target, c);
}

Planes HostPlanes::load(Device& device, const Box& box, Format format) const {
  Planes planes = device.allocate(box.size, components(), format);
  load(device, box, device.allocate(box.voxels() * sizeof(float)), planes);
  return planes;
}

void HostPlanes::store(Device& device, const Planes& source, const Box& covered, const Box& core, const Buffer& dense) {
  pack(device, source, {covered.size}, dense);
  for (int c = 0; c < components(); ++c)
    read_box(device, dense, covered.size, c, relative_to(covered, core), {pixels_of((*this)[c]), size(), core});
}

void HostPlanes::store(Device& device, const Planes& source, const Box& covered, const Box& core) {
  store(device, source, covered, core, device.allocate(covered.voxels() * components() * sizeof(float)));
}

}  // namespace voxflow
