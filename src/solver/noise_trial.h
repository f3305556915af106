#pragma once

#include "solver/registration.h"

namespace voxflow {

/// In one volume, a texture as fine as the voxels looks just like heavy noise. So this registers the pair as it is,
/// and gives that result if the fine detail then matches. Otherwise it gives nothing, and no warning.
std::optional<Registration> unless_detail_is_noise(Device& device, const Pair& pair, const Observer& observer,
                                                   const std::function<Registration(const Observer&)>& solve);

}  // namespace voxflow
