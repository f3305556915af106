#pragma once

#include <optional>

#include "solver/align/pose_scorer.h"
#include "solver/options/options.h"

namespace voxflow {

/// The rigid or affine map from the source's points to the target's, as the options ask. Nothing if the volumes share
/// no information, or if the headers' alignment comes within the options' margin.
std::optional<Affine> search_pose(Device& device, const Options& options, const AlignedVolume& source,
                                  const AlignedVolume& target);

}  // namespace voxflow
