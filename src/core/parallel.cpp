#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "os/process.h"

namespace voxflow {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  // Memory and disks are saturated long before a large machine runs out of cores.
  constexpr int max_threads = 32;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const std::size_t threads = std::min<std::size_t>(count, std::min(usable_cores(), max_threads));
  std::vector<std::future<void>> others;
  // With both policies, a thread that the system refuses leaves its share to the rest.
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async | std::launch::deferred, work));
  work();
  for (auto& other : others) other.get();
}

void side_by_side(const std::vector<std::function<void()>>& tasks) {
  parallel_for(tasks.size(), [&](std::size_t index) { tasks[index](); });
}

void for_each_run(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_for((count + run_length - 1) / run_length,
               [&](std::size_t run) { work(run * run_length, std::min(run_length, count - run * run_length)); });
}

std::size_t count_in_runs(std::size_t count, const std::function<std::size_t(std::size_t, std::size_t)>& count_run) {
  std::atomic<std::size_t> total = 0;
  for_each_run(count, [&](std::size_t first, std::size_t length) { total += count_run(first, length); });
  return total;
}

}  // namespace voxflow
