#pragma once
// Points in LPS millimetres, moved on the host in double precision. Fields are interpolated linearly, as in ITK.

#include "core/chain.h"
#include "core/error.h"
#include "core/landmarks.h"

namespace voxflow {

// Each warns once of all points beyond a field's grid, and throws a DataError about the first that cannot be moved.
// Unplaced points stay unplaced.

/// Where the chain takes these points of the fixed image.
std::vector<Vec3> points_to_moving(const Chain& chain, std::vector<Vec3> points, const Warn& warn);

/// The points of the fixed image that the chain takes to these, each found by Newton's method.
std::vector<Vec3> points_to_fixed(const Chain& chain, std::vector<Vec3> points, const Warn& warn);

/// The whole chain as one field on `grid`, without a device.
Field sample_chain(const Chain& chain, const Grid& grid);

}  // namespace voxflow
