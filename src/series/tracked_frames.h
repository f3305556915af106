#pragma once
// A series' frames under the solver of pairs.

#include "series/motion_finder.h"

namespace voxflow {

/// One pass outwards from the reference, in which each frame's motion is final as soon as it is found.
void follow_frames(const SeriesWork& work, const TakeFrame& take);

std::unique_ptr<MotionFinder> tracking_finder(const SeriesWork& work, MotionStore& store);

}  // namespace voxflow
