#pragma once

#include <cstddef>
#include <functional>

namespace voxflow {

/// The cores that this process's affinity allows, which is what a cluster's scheduler grants.
int usable_cores();

/// Calls `task(0)` to `task(count - 1)` on the usable cores, starting them in that order. After an exception no more
/// are started, and it is rethrown here.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace voxflow
