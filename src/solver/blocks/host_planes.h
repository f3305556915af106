#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// Planes that are too large for the device, in its order of axes. Copies share their values.
class HostPlanes {
 public:
  HostPlanes() = default;
  /// All zero.
  HostPlanes(const Size3& size, int components);

  explicit operator bool() const { return values_.data != nullptr; }
  const Size3& size() const { return values_.grid.size; }
  int components() const { return values_.channels; }
  std::span<const float> operator[](int component) const { return values_.plane(component); }

  Volume volume_on(const Grid& grid) const { return Volume(Image{{grid}, values_.data}); }
  HostPlanes crop(const Box& box) const;

  /// `dense` has room for one component of the box, as floats.
  void load(Device& device, const Box& box, const Buffer& dense, const Planes& target) const;
  Planes load(Device& device, const Box& box, Format format) const;

  /// Takes the voxels `core` from planes that cover the voxels `covered`. `dense` has room for all their components.
  void store(Device& device, const Planes& source, const Box& covered, const Box& core, const Buffer& dense);
  void store(Device& device, const Planes& source, const Box& covered, const Box& core);

 private:
  Image values_;
};

}  // namespace voxflow
