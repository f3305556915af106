#pragma once
// A series' frames under the rigid least-squares fit.

#include "series/motion_finder.h"

namespace voxflow {

/// Whether the job asks for rigid motion within one contrast.
bool wants_rigid_fit(const SeriesJob& job);

std::unique_ptr<MotionFinder> fitting_finder(const SeriesWork& work, MotionStore& store);

}  // namespace voxflow
