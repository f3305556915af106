#pragma once
// Private to src/device.

#include <deque>

#include "device/opencl.h"

namespace voxflow {

/// A command that fails after it was queued may say so through its event alone: clFinish() need not tell.
class PendingCommands {
 public:
  explicit PendingCommands(bool is_enabled) : is_enabled_(is_enabled) {}

  /// The event argument for the command that is about to be queued; null unless enabled.
  cl::Event* event_for(std::string_view name);
  /// Throws a DeviceError if a command has failed. Call it after waiting for the queue.
  void require_success();

 private:
  struct Pending {
    std::string name;
    cl::Event event{};
  };

  bool is_enabled_;
  std::deque<Pending> pending_;
};

}  // namespace voxflow
