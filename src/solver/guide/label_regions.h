#pragma once

#include "solver/guide/guidance.h"

namespace voxflow {

/// A label that both maps have. Each array has the fixed side first.
struct SharedLabel {
  std::array<std::int32_t, 2> index;  ///< Among the map's ids.
  std::array<Vec3, 2> centre;         ///< In LPS millimetres.
};

/// The largest first.
std::vector<SharedLabel> shared_labels(const LabelMaps& maps);

LandmarkPairs centres_of(const std::vector<SharedLabel>& labels);

/// For each index of each map, one of the colours from 1 to `count`, or 0 if the other map lacks the label. As on a
/// political map, labels that touch get different colours if there are enough, and those of one colour lie far apart.
std::array<std::vector<float>, 2> label_colours(const LabelMaps& maps, int count);

}  // namespace voxflow
