#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "os/process.h"

namespace voxflow {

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
