#pragma once

#include "device/device.h"

namespace voxflow {

enum class Total { Sum, Mean };

/// Adds one component of `source` to `totals`: two planes that start as zero, for the result and the weights so far.
/// Missing voxels add nothing, and a mean of nothing is NaN.
void add_weighted(Device& device, const Planes& source, int component, double weight, Total kind, const Planes& totals);

/// The candidate with the greatest weight at each voxel, or -1 if several have it. `ballots` holds each voter's
/// candidates in turn, none negative, for `rows` rows of `width` voxels.
std::vector<std::int32_t> vote(Device& device, std::span<const std::int32_t> ballots,
                               const std::vector<std::int32_t>& weights, int width, int rows);

}  // namespace voxflow
