#pragma once

#include <cmath>

#include "core/geometry/box.h"
#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

// The host holds voxels densely, in the order of their `grid`. The device holds them in the order of canonical(grid).

/// Reorders one dense volume that is already on the device. Voxels equal to `padding` become NaN.
void unpack(Device& device, const Buffer& dense, const Grid& grid, const Planes& target, int component = 0,
            float padding = NAN);

/// Reorders all components into `dense`, one after the other.
void pack(Device& device, const Planes& source, const Grid& grid, const Buffer& dense);

/// The first components of what pack() wrote, as planes.
Image read_dense(Device& device, const Buffer& dense, const Grid& grid, int components = 1);

/// Writes part of a host volume to `dense`, as floats.
void write_box(Device& device, const BoxView& source, const Buffer& dense);

/// Reads the voxels `box` of one component of what pack() wrote for a volume of this size.
void read_box(Device& device, const Buffer& dense, const Size3& size, int component, const Box& box,
              const BoxView& target);

// These allocate what they need. The image has a plane of floats for each component.
Planes upload(Device& device, const Image& image);
Image download(Device& device, const Planes& source, const Grid& grid);
/// Into the planes of a new image, from `first` on.
void download_into(Device& device, const Planes& source, const Image& target, int first);

}  // namespace voxflow
