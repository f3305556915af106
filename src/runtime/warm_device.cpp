#include "runtime/warm_device.h"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "device/driver_limits.h"
#include "os/driver_cache.h"
#include "os/process.h"
#include "os/signal_keeper.h"
#include "runtime/tested_device.h"

namespace voxflow {
namespace {

struct Driver {
  std::atomic<int> process = 0;  ///< The one that started it.
  std::recursive_mutex turn;     ///< A job's callback may start another job, or exit.
  std::optional<DriverCache> cache;
  std::map<std::pair<std::string, std::optional<std::size_t>>, TestedDevice> devices;
};

// Never destroyed: at exit, parts of the driver may be gone already.
Driver& driver() {
  static auto* const only = new Driver;
  return *only;
}

void refuse_after_fork() {
  int starter = 0;
  if (driver().process.compare_exchange_strong(starter, process_id()) || starter == process_id()) return;
  throw DeviceError(
      "this process was forked from one that had used voxflow, and OpenCL does not survive a fork; start workers with "
      "the method 'spawn' or 'forkserver', or before the first use");
}

void remove_driver_cache() {
  if (driver().process != process_id()) return;
  const std::scoped_lock turn(driver().turn);
  driver().cache.reset();
}

void start_driver() {
  if (driver().cache) return;
  fit_driver_threads_to_limits();
  const bool has_own_folder = !driver().cache.emplace().folder().empty();
  std::exception_ptr failure;
  try {
    list_devices();
  } catch (...) {
    failure = std::current_exception();
  }
  // PoCL has read it by now. The host's child processes would otherwise share the folder, and lose it when we exit.
  if (has_own_folder) unsetenv("POCL_CACHE_DIR");
  std::atexit(remove_driver_cache);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void with_warm_device(const DeviceOptions& request, std::optional<Precision> tested,
                      const std::function<void(Device&)>& job) {
  refuse_after_fork();
  const std::scoped_lock turn(driver().turn);
  const SignalKeeper signals;
  start_driver();
  const auto entry = driver().devices.try_emplace({request.selector, request.max_memory}, request).first;
  // Out of the map while it works, so that a device that fails is closed, and the next job starts afresh.
  auto lent = driver().devices.extract(entry);
  TestedDevice& warm = lent.mapped();
  try {
    if (tested) warm.tested_in(*tested);
    signals.restore();
    job(warm.device);
  } catch (const DeviceError&) {
    throw;
  } catch (...) {
    warm.device.finish();
    driver().devices.insert(std::move(lent));
    throw;
  }
  driver().devices.insert(std::move(lent));
}

}  // namespace voxflow
