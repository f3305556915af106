// A library for LD_PRELOAD that sends its own process the signal WRITE_SIGNAL in the middle of a write: the one that
// takes the files of the working folder past WRITE_SIGNAL_BYTES.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

bool is_in_working_folder(int descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored).parent_path() ==
         std::filesystem::current_path(ignored);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* bytes, std::size_t count) {
  static std::atomic<std::size_t> bytes_left = std::atol(std::getenv("WRITE_SIGNAL_BYTES"));
  if (is_in_working_folder(descriptor)) {
    if (const std::size_t left = bytes_left.fetch_sub(count); left < count) {
      syscall(SYS_write, descriptor, bytes, left);
      kill(getpid(), std::atoi(std::getenv("WRITE_SIGNAL")));
      // Another thread may be the one that handles it.
      sleep(60);
    }
  }
  return syscall(SYS_write, descriptor, bytes, count);
}
