#pragma once

#include "core/error.h"
#include "field/measure/label_map.h"

namespace voxflow {

/// A line in LPS millimetres.
struct LongAxis {
  Vec3 point;      ///< The nearest to the wall's centroid.
  Vec3 direction;  ///< A unit vector, whose greatest component is positive.
};

/// The axis about which the wall with these ids is most nearly a solid of revolution, as a left ventricle's is.
/// Throws a DataError if an id is absent, or the wall is no ring around that axis.
LongAxis long_axis_of(const Named<LabelMap>& labels, const std::vector<std::int64_t>& wall_ids);

}  // namespace voxflow
