#pragma once

#include "core/image/image.h"

namespace voxflow {

/// Whether all values are whole or NaN, and more than three in four pairs of neighbouring voxels are equal. Voxels with
/// the background's value, which is the first voxel's, do not count.
bool has_flat_regions(const Image& image);

/// Whether it has such regions, one channel, and no negative value.
bool is_label_map(const Image& image);

}  // namespace voxflow
