#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace voxflow {

/// Calls `task(0)` to `task(count - 1)` on the usable cores, starting them in that order. After an exception no more
/// are started, and it is rethrown here.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// The same for tasks that differ.
void side_by_side(const std::vector<std::function<void()>>& tasks);

/// About as many voxels as are worth a thread.
inline constexpr std::size_t run_length = 1 << 20;

/// `work(first, length)` for each run of `count` items, on the usable cores.
void for_each_run(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

/// Likewise, with the results in order.
template <typename Measure>
auto measure_in_runs(std::size_t count, Measure measure) {
  std::vector<decltype(measure(0, 0))> results((count + run_length - 1) / run_length);
  for_each_run(count,
               [&](std::size_t first, std::size_t length) { results[first / run_length] = measure(first, length); });
  return results;
}

/// Adds up what `count_run(first, length)` gives for each run.
std::size_t count_in_runs(std::size_t count, const std::function<std::size_t(std::size_t, std::size_t)>& count_run);

}  // namespace voxflow
