#pragma once
// Motions that depend on all frames: against their mean, or smooth in time.

#include "series/motion_finder.h"

namespace voxflow {

/// How often find_jointly() goes through the frames.
int joint_passes(const SeriesJob& job);

/// Finds all motions before it hands on the first, in that order.
void find_jointly(const SeriesWork& work, MotionFinder& finder, MotionStore& store, const std::vector<int>& order,
                  const TakeFrame& take);

}  // namespace voxflow
