#pragma once

#include "device/device.h"

namespace voxflow {

/// Leased planes that hold zero.
Planes zeros(Device& device, const Size3& size, int components, Format format = Format::Float);

/// target = a·first + b·second. The target may be one of them, if it has the same format.
void combine(Device& device, double a, const Planes& first, double b, const Planes& second, const Planes& target);

/// target = of_vector·source + of_index(voxel index), for three float planes; the target may be the source.
void map_field(Device& device, const Planes& source, const Mat3& of_vector, const Affine& of_index,
               const Planes& target);

}  // namespace voxflow
