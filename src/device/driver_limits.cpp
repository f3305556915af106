#include "device/driver_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>

#include "core/error.h"
#include "core/text/text.h"
#include "os/memory_limits.h"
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
  const std::optional<MemoryLimit> limit = ulimit_on_memory();
  threads = std::min(threads, std::max<std::size_t>((limit ? limit->bytes : SIZE_MAX) / bytes_per_thread, 1));
  // With that handler PoCL installs LLVM's, behind which ours would not hear of an abort while the driver starts.
  if (limit) setenv("POCL_SIGFPE_HANDLER", "0", 0);
  if (threads < unfitted) setenv(variable, std::to_string(threads).c_str(), 1);
}

void require_room_under_ulimit(std::size_t bytes, std::string_view purpose) {
  constexpr std::size_t for_driver = 16 << 20;
  const std::optional<MemoryLimit> limit = ulimit_on_memory();
  if (!limit) return;
  const std::size_t left = bytes_left_under_ulimit();
  if (bytes + for_driver <= left) return;
  throw DeviceError(
      fmt::format("too little memory: {} needs {}, and of the {} that {} allows, {} are left; raise the limit", purpose,
                  format_bytes(bytes + for_driver), format_bytes(limit->bytes), limit->name, format_bytes(left)));
}

void require_room_to_start_driver() {
  constexpr std::size_t least_bytes = 128 << 20;
  if (const std::optional<MemoryLimit> limit = ulimit_on_memory(); limit && limit->bytes < least_bytes)
    throw DeviceError("too little memory to start an OpenCL driver" + ulimit_hint());
}

void require_room_to_build(bool has_binary) {
  if (has_binary) return require_room_under_ulimit(0, "loading a kernel");
  // PoCL's compiler keeps most of what it takes for the first kernel.
  static std::atomic<bool> has_compiled = false;
  require_room_under_ulimit((has_compiled ? 64 : 368) << 20, "compiling a kernel");
  has_compiled = true;
}

std::string ulimit_hint() {
  const std::optional<MemoryLimit> limit = ulimit_on_memory();
  return limit ? fmt::format(" ({} allows {}, which may be too little)", limit->name, format_bytes(limit->bytes)) : "";
}

void require_room_to_unpack(const DeviceInfo& device, std::size_t binary_bytes) {
  if (!device.is_pocl() || file_size_limit() >= binary_bytes) return;
  throw DataError(fmt::format("a kernel of {} cannot be written for PoCL: the file size limit (ulimit -f) is {}",
                              format_bytes(binary_bytes), format_bytes(file_size_limit())));
}

}  // namespace voxflow
