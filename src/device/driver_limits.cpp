#include "device/driver_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

#include "core/error.h"
#include "core/text/text.h"
#include "os/process.h"

namespace voxflow {

void fit_driver_threads_to_limits() {
  constexpr const char* variable = "POCL_MAX_PTHREAD_COUNT";
  const char* chosen = std::getenv(variable);
  const std::size_t unfitted =
      parse_number<std::size_t>(chosen == nullptr ? "" : chosen).value_or(std::thread::hardware_concurrency());
  std::size_t threads = chosen == nullptr ? usable_cores() : unfitted;
  // Each takes about 100 MiB for its stack, heap and buffers; the rest is left to the compiler and the volumes.
  constexpr std::size_t bytes_per_thread = 400 << 20;
  threads = std::min(threads, std::max<std::size_t>(address_space_limit() / bytes_per_thread, 1));
  if (threads < unfitted) setenv(variable, std::to_string(threads).c_str(), 1);
}

void require_room_to_unpack(const DeviceInfo& device, std::size_t binary_bytes) {
  if (device.platform != "Portable Computing Language" || file_size_limit() >= binary_bytes) return;
  throw DataError(fmt::format("a kernel of {} cannot be written for PoCL: the file size limit (ulimit -f) is {}",
                              format_bytes(binary_bytes), format_bytes(file_size_limit())));
}

}  // namespace voxflow
