#pragma once

#include <string>

#include "core/image/volume.h"

namespace voxflow {

/// The value that stands where an image has no voxel, or a missing one. It is 0, unless the image shows a negative
/// background: air in CT, or a least value that covers a third of the faces, as in a windowed or standardised image.
float background_of(const Volume& volume);
/// Vectors and tensors have 0.
double background_of(const Image& image, int frame = 0, int channel = 0);

/// How many values are a scanner's padding.
std::size_t padded_voxels(const Image& image);

/// What to tell the user of so many voxels of padding.
std::string padding_note(std::size_t voxels, float padding);

}  // namespace voxflow
