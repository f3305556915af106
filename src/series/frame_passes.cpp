#include "series/frame_passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/parallel.h"

namespace voxflow {

void FramePasses::run(const std::vector<int>& order, const std::function<Work(Device&)>& work_on) {
  run_in_turns(order, [&](Device& device) {
    return [work = work_on(device)](Visit visit, Turn& turn) {
      turn.unlock();
      work(std::move(visit));
    };
  });
}

void FramePasses::run_in_turns(const std::vector<int>& order, const std::function<WorkInTurn(Device&)>& work_on) {
  std::mutex handing_out;
  std::mutex counting;
  std::atomic<std::size_t> next = 0;
  const auto do_next_frame = [&](const WorkInTurn& work) {
    Turn turn(handing_out);
    const std::size_t place = next++;
    if (place >= order.size()) return false;
    try {
      work({order[place], read(order[place])}, turn);
      const std::scoped_lock lock(counting);
      ++visits_;
      tell_progress();
    } catch (...) {
      next = order.size();
      throw;
    }
    return true;
  };
  const WorkInTurn own = work_on(device_);
  // The reference, a frame without a start and one with a start build the kernels for all devices.
  constexpr int first_frames = 3;
  for (int frame = 0; frame < first_frames; ++frame) do_next_frame(own);
  std::vector<std::unique_ptr<Device>> siblings(next < order.size() ? at_once_ - 1 : 0);
  for (auto& sibling : siblings) sibling = device_.sibling();
  std::vector<WorkInTurn> others(siblings.size());
  std::ranges::transform(siblings, others.begin(), [&](const auto& sibling) { return work_on(*sibling); });
  parallel_for(1 + others.size(), [&](std::size_t thread) {
    while (do_next_frame(thread == 0 ? own : others[thread - 1])) {
    }
  });
}

Named<ChannelVolumes> FramePasses::read(int frame) const {
  const FrameSource& source = series_.frames[frame];
  return {source.read(), fmt::format("{}, frame {}", source.name, frame)};
}

void FramePasses::tell_progress() const {
  if (observer_.progress) observer_.progress(static_cast<double>(visits_) / passes_ / frames());
}

std::vector<int> FramePasses::order_from(int first) const {
  std::vector<int> order(frames());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + first, order.begin() + first + 1);
  return order;
}

void FramePasses::warn(int frame, const std::string& warning) const {
  observer_.warn(fmt::format("frame {}: {}", frame, warning));
}

}  // namespace voxflow
