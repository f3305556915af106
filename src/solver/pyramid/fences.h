#pragma once

#include "core/image/volume.h"
#include "ops/image/histogram.h"

namespace voxflow {

/// The values beyond which a voxel is far brighter or darker than the bulk of the volume, from a sample on the host.
/// There are none if the bulk is only noise or even: then such voxels are all that there is to see.
Fences fences_of(const Volume& volume);

}  // namespace voxflow
