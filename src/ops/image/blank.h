#pragma once

#include "ops/warp.h"

namespace voxflow {

/// 1 where the image holds `value` and `region`, interpolated at to_region(index), is above 0; elsewhere 0.
Planes mark_blank(Device& device, const Planes& image, float value, const Planes& region, const Affine& to_region);

/// The image in floats, with NaN where a mark is above `least`, and its mask with no trust there.
MaskedImage hide(Device& device, const MaskedImage& source, const Planes& marks, float least);

}  // namespace voxflow
