#pragma once
// Moves reference images to and from the device without any kernel. All that is not a voxel holds NaN, so that a leak
// from the padding, or a voxel that was never written, shows in the result.

#include "device/device.h"
#include "reference/image.h"

namespace voxflow {

Planes poisoned_planes(Device& device, const Size3& size, int components, Format format = Format::Float);
Planes to_device(Device& device, const reference::Image& image, Format format = Format::Float);
reference::Image from_device(Device& device, const Planes& planes);

/// Uniform noise, in values that half storage holds exactly.
reference::Image noise_image(const Size3& size, int components, double low, double high, unsigned seed);

}  // namespace voxflow
