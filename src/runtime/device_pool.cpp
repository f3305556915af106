#include "runtime/device_pool.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.h"

namespace voxflow {

std::vector<DeviceInfo> choose_devices(const std::vector<DeviceInfo>& devices, const std::string& selectors) {
  std::vector<DeviceInfo> chosen;
  for (const std::string_view selector : split(selectors, ','))
    chosen.push_back(choose_device(devices, std::string(selector)));
  const std::string wish = lowered(selectors);
  if ((wish != "auto" && wish != "gpu") || !chosen[0].is_gpu) return chosen;
  // Another driver may list the same GPU again. An integrated one would hold up the end, and may have the card's driver
  // and even its name.
  const DeviceInfo best = chosen[0];
  chosen.clear();
  std::ranges::copy_if(devices, std::back_inserter(chosen), [&](const DeviceInfo& device) {
    return device.is_gpu && device.platform == best.platform && device.shares_host_memory == best.shares_host_memory &&
           3 * device.compute_units >= best.compute_units;
  });
  return chosen;
}

DevicePool::DevicePool(const std::vector<DeviceInfo>& devices, const DeviceOptions& options, Precision usual, Warn warn)
    : usual_(usual), warn_(std::move(warn)), usable_(devices.size()) {
  const auto slot_for = [&](const DeviceInfo& device) {
    Slot slot{options};
    slot.options.selector = std::to_string(device.number);
    slot.options.warn = {};
    return slot;
  };
  std::ranges::transform(devices, std::back_inserter(free_), slot_for);
  if (options.selector.find(',') != std::string::npos) return;
  for (const DeviceInfo& device : rank_devices(list_devices(), options.selector)) {
    if (std::ranges::count(devices, device.number, &DeviceInfo::number) == 0) reserves_.push_back(slot_for(device));
  }
}

DevicePool::Slot DevicePool::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !free_.empty() || usable_ == 0; });
  if (usable_ == 0) throw NoDeviceLeft(last_failure_);
  Slot slot = std::move(free_.front());
  free_.pop_front();
  return slot;
}

void DevicePool::give_back(Slot slot) {
  const std::scoped_lock lock(mutex_);
  free_.push_back(std::move(slot));
  changed_.notify_one();
}

void DevicePool::give_up(const Slot& slot, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  last_failure_ = cause;
  if (usable_ == 1 && !reserves_.empty()) {
    free_.splice(free_.end(), reserves_, reserves_.begin());
  } else {
    --usable_;
  }
  if (usable_ > 0) warn_(fmt::format("going on without device {}: {}", slot.options.selector, cause));
  changed_.notify_all();
}

void DevicePool::use(const TestScope& scope, const std::function<void(Device&)>& work) {
  Slot slot = take();
  try {
    if (!slot.started) slot.started = std::make_unique<TestedDevice>(slot.options);
    if (scope.precision == usual_) slot.started->tested_in(scope);
  } catch (const std::exception& error) {
    give_up(slot, error.what());
    return use(scope, work);
  }
  try {
    work(slot.started->tested_in(scope));
  } catch (const DataError&) {
    give_back(std::move(slot));
    throw;
  } catch (...) {
    slot.started.reset();
    give_back({slot.options});
    throw;
  }
  give_back(std::move(slot));
}

}  // namespace voxflow
