#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

/// The count of a vote among candidates, which are numbered from 0.
struct Tally {
  Grid grid;
  std::vector<std::int32_t> winners;              ///< For each voxel its candidate, or ~n if it has tie n.
  std::vector<std::vector<std::int32_t>> ties{};  ///< The candidates that share the lead, for each such set.
};

/// A winner for every voxel. The candidates of a tie get equal shares of each connected patch of it, so that none gains
/// volume, and each takes the part nearest to the voxels that it has won.
///
/// A majority in a window would shrink convex structures, as most of a window at their surface is background.
std::vector<std::int32_t> share_ties(Tally tally);

}  // namespace voxflow
