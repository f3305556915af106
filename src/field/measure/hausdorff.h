#pragma once

#include "field/measure/label_map.h"

namespace voxflow {

/// The 95% Hausdorff distance of each of `ids` between two maps on one grid, in millimetres; NaN if one has no such
/// voxel. It is the greater of the two 95th percentiles of the distances from one surface's voxels to the other's
/// (Huttenlocher et al., 1993).
std::vector<double> hausdorff_95(const LabelMap& first, const LabelMap& second, const std::vector<std::int64_t>& ids);

}  // namespace voxflow
