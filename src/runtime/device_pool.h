#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/tested_device.h"

namespace voxflow {

/// For "auto" and "gpu", all GPUs that are like the best one. Otherwise the device that each of the selectors,
/// which commas separate, chooses.
std::vector<DeviceInfo> choose_devices(const std::vector<DeviceInfo>& devices, const std::string& selectors);

struct NoDeviceLeft : DeviceError {
  using DeviceError::DeviceError;
};

/// Devices that threads take turns on. Each starts when it is first needed, and stays warm.
class DevicePool {
 public:
  DevicePool(const std::vector<DeviceInfo>& devices, const DeviceOptions& options, Precision usual, Warn warn);

  /// Waits for a free device and runs `work` on it. A device that cannot start, or fails its self-test in the
  /// usual precision, is given up with a warning. The last one gives way to the next that the options' selector allows,
  /// or else to NoDeviceLeft. After any other failure a device is started afresh for the next job.
  void use(const TestScope& scope, const std::function<void(Device&)>& work);

 private:
  struct Slot {
    DeviceOptions options;
    std::unique_ptr<TestedDevice> started{};
  };

  Slot take();
  void give_back(Slot slot);
  void give_up(const Slot& slot, const std::string& cause);

  Precision usual_;
  Warn warn_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Slot> free_;
  std::list<Slot> reserves_;
  std::size_t usable_;
  std::string last_failure_;
};

}  // namespace voxflow
