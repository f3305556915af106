#pragma once

#include <mutex>

#include "io/image/frames.h"
#include "solver/registration.h"

namespace voxflow {

/// Goes through the frames of a series, as often as its job needs, on threads that each have a device.
class FramePasses {
 public:
  struct Visit {
    int frame;
    Named<ChannelVolumes> volume;
  };

  /// Frames are handed out in order, and the next only once this is given up, or the work is done.
  using Turn = std::unique_lock<std::mutex>;
  using Work = std::function<void(Visit)>;
  using WorkInTurn = std::function<void(Visit, Turn&)>;

  /// `passes` is how many there will be, for the observer's progress.
  FramePasses(Device& device, const FrameSeries& series, const Observer& observer, int at_once, int passes)
      : device_(device), series_(series), observer_(observer), at_once_(at_once), passes_(passes) {}

  /// Each thread gets its work from `work_on`. The first frame is finished before any other starts.
  void run(const std::vector<int>& order, const std::function<Work(Device&)>& work_on);
  void run_in_turns(const std::vector<int>& order, const std::function<WorkInTurn(Device&)>& work_on);

  // These are for the time between passes.
  Device& device() const { return device_; }
  Named<ChannelVolumes> read(int frame) const;
  /// Gives the observer a chance to end the job.
  void tell_progress() const;

  int frames() const { return static_cast<int>(series_.frames.size()); }
  /// 0, 1, 2 and so on, but with this frame in front.
  std::vector<int> order_from(int first) const;
  void warn(int frame, const std::string& warning) const;

 private:
  Device& device_;
  const FrameSeries& series_;
  const Observer& observer_;
  int at_once_;
  int passes_;
  int visits_ = 0;
};

}  // namespace voxflow
