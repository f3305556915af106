#pragma once

#include "core/landmarks.h"
#include "io/points/point_list.h"

namespace voxflow {

/// Pairs the points by their places in the lists. Warns of pairs with an unplaced point, and throws a DataError if the
/// lists differ in length, could pair up in another way, or have no whole pair.
LandmarkPairs pair_landmarks(const PointList& fixed, const PointList& moving, const Warn& warn);

}  // namespace voxflow
