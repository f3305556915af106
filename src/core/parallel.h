#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace voxflow {

/// Calls `task(0)` to `task(count - 1)` on the usable cores, starting them in that order. After an exception no more
/// are started, and it is rethrown here.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// `measure(first, length)` for each run of a million of `count` items, on the usable cores.
template <typename Measure>
auto measure_in_runs(std::size_t count, Measure measure) {
  constexpr std::size_t run = 1 << 20;
  std::vector<decltype(measure(0, 0))> results((count + run - 1) / run);
  parallel_for(results.size(),
               [&](std::size_t at) { results[at] = measure(at * run, std::min(run, count - at * run)); });
  return results;
}

}  // namespace voxflow
