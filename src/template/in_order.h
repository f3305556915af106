#pragma once

#include <deque>
#include <future>

namespace voxflow {

/// Runs `make(0)` to `make(count - 1)`, up to `at_once` of them side by side, and gives each result to `take` in that
/// order and on this thread. So sums repeat bit for bit, and memory does not grow with the count.
template <typename Make, typename Take>
void in_order(std::size_t count, std::size_t at_once, const Make& make, const Take& take) {
  std::deque<std::future<decltype(make(0))>> running;
  for (std::size_t taken = 0; taken < count; ++taken) {
    while (running.size() < std::min(at_once, count - taken))
      running.push_back(std::async(std::launch::async, std::cref(make), taken + running.size()));
    take(taken, running.front().get());
    running.pop_front();
  }
}

}  // namespace voxflow
