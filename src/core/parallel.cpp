#include "core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <vector>

namespace voxflow {

int usable_cores() {
  std::array<cpu_set_t, 8> allowed{};  // One set covers only 1024 cores.
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof allowed, allowed.data());
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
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

}  // namespace voxflow
