#include "runtime/warm_jobs.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "core/image/background.h"
#include "core/stopwatch.h"
#include "device/driver_limits.h"
#include "field/jacobian.h"
#include "os/driver_cache.h"
#include "os/process.h"
#include "os/signal_keeper.h"

namespace voxflow {
namespace {

struct Driver {
  std::atomic<int> process = 0;  ///< The one that started it.
  std::recursive_mutex turn;     ///< A job's callback may start another job, or exit.
  std::optional<DriverCache> cache;
  Warn warn;  ///< Of the job at hand, as the devices outlive it.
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

void with_warm_device(const DeviceOptions& request, const DeviceTest& tested, const std::function<void(Device&)>& job) {
  refuse_after_fork();
  const std::scoped_lock turn(driver().turn);
  const SignalKeeper signals;
  start_driver();
  driver().warn = request.warn;
  DeviceOptions lasting = request;
  lasting.warn = [](const std::string& warning) {
    if (driver().warn) driver().warn(warning);
  };
  const auto entry = driver().devices.try_emplace({request.selector, request.max_memory}, lasting).first;
  // Out of the map while it works, so that a device that fails is closed, and the next job starts afresh.
  auto lent = driver().devices.extract(entry);
  TestedDevice& warm = lent.mapped();
  try {
    warm.tested_in(tested);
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

void with_driver(const std::function<void()>& work) {
  refuse_after_fork();
  const std::scoped_lock turn(driver().turn);
  const SignalKeeper signals;
  start_driver();
  signals.restore();
  work();
}

ReportedRegistration register_in_memory(const DeviceOptions& device, const Pair& pair, const PairNames& names,
                                        Settings settings, const Wanted& wanted,
                                        const std::function<void(double)>& progress) {
  const Stopwatch watch;
  if (!std::holds_alternative<std::monostate>(pair.start)) settings.use_init();
  ReportedRegistration result{};
  with_warm_device(device, test_scope(settings.options(), wanted), [&](Device& warm) {
    const double start_seconds = watch.seconds();
    result = register_and_report(warm, pair, names, settings, wanted, {{}, progress});
    result.report.summary.seconds.start = start_seconds;
  });
  result.report.summary.seconds.total = watch.seconds();
  return result;
}

Image warp_in_memory(const DeviceOptions& device, const Named<Image>& image, const Chain& chain, const Grid& grid,
                     const ApplyOptions& options, const Warn& warn, const Warn& note, bool preserves_mass) {
  std::vector<std::string> warnings;
  const Warn keep = [&](const std::string& warning) { warnings.push_back(warning); };
  Applied applied;
  const DeviceTest test = preserves_mass ? DeviceTest(DensityWork{options.interpolation}) : options.interpolation;
  with_warm_device(device, test, [&](Device& warm) {
    applied = preserves_mass ? apply_preserving_mass(warm, chain, image, grid, options, keep)
                             : apply_to(warm, chain, image, grid, options, keep);
  });
  if (image.padding && note) note(padding_note(padded_voxels(image), *image.padding));
  if (!applied.meets_input) warn("the field points wholly outside the image, so the result holds only the fill value");
  for (const std::string& warning : warnings) warn(warning);
  return applied.image;
}

Volume jacobian_in_memory(const DeviceOptions& device, const Field& field) {
  Volume determinants;
  with_warm_device(device, FieldWork::Jacobian, [&](Device& warm) { determinants = jacobian_of(warm, field); });
  return determinants;
}

Interpolation interpolation_named(const std::string& name) {
  if (const std::optional<Interpolation> found = parse_interpolation(name)) return *found;
  throw UsageError(
      fmt::format("interpolation is '{}', but must be one of nearest, linear, cubic, quintic, label", name));
}

}  // namespace voxflow
