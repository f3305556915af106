#include "device/driver_limits.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text/text.h"

namespace voxflow {

void fit_driver_threads_to_limits() {
  constexpr const char* variable = "POCL_MAX_PTHREAD_COUNT";
  const char* chosen = std::getenv(variable);
  const rlim_t unfitted =
      parse_number<rlim_t>(chosen == nullptr ? "" : chosen).value_or(std::thread::hardware_concurrency());
  rlim_t threads = chosen == nullptr ? usable_cores() : unfitted;
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    // Each takes about 100 MiB for its stack, heap and buffers; the rest is left to the compiler and the volumes.
    constexpr rlim_t bytes_per_thread = 400 << 20;
    threads = std::min(threads, std::max<rlim_t>(limit.rlim_cur / bytes_per_thread, 1));
  }
  if (threads < unfitted) setenv(variable, std::to_string(threads).c_str(), 1);
}

void require_room_to_unpack(const DeviceInfo& device, std::size_t binary_bytes) {
  rlimit limit{};
  if (device.platform != "Portable Computing Language" || getrlimit(RLIMIT_FSIZE, &limit) != 0) return;
  if (limit.rlim_cur >= binary_bytes) return;
  throw DataError(fmt::format("a kernel of {} cannot be written for PoCL: the file size limit (ulimit -f) is {}",
                              format_bytes(binary_bytes), format_bytes(limit.rlim_cur)));
}

}  // namespace voxflow
