#include "os/memory_limits.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>

#include "os/staged_file.h"

namespace voxflow {
namespace {

const char* last_words = nullptr;
int last_code = 0;
thread_local bool is_in_driver = false;

std::size_t memory_ulimit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::size_t machine_memory() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize(); }

/// Of this group and those above it.
std::size_t least_in_groups(const std::filesystem::path& root, std::filesystem::path group, const char* file) {
  std::size_t least = SIZE_MAX;
  for (;; group = group.parent_path()) {
    if (std::size_t bytes = 0; std::ifstream(root / group / file) >> bytes) least = std::min(least, bytes);
    if (group.empty()) return least;
  }
}

std::size_t control_group_limit() {
  std::size_t least = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t start = line.find(":/");
    if (start == std::string::npos) continue;
    const std::string group = line.substr(start + 2);
    if (line.starts_with("0::")) least = std::min(least, least_in_groups("/sys/fs/cgroup", group, "memory.max"));
    if (line.substr(0, start).ends_with(":memory"))
      least = std::min(least, least_in_groups("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
  }
  return least;
}

[[noreturn]] void exit_for_lack_of_memory(int /*signal*/) {
  remove_staged_files_for_good();
  std::signal(SIGPIPE, SIG_IGN);
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words, std::strlen(last_words));
  _exit(last_code);
}

void catch_driver_crashes() {
  if (last_words == nullptr) return;
  struct sigaction action {};
  action.sa_handler = exit_for_lack_of_memory;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

}  // namespace

MemoryLimit host_memory_limit() {
  MemoryLimit least{machine_memory(), "this machine"};
  if (const std::size_t bytes = control_group_limit(); bytes < least.bytes) least = {bytes, "the job's control group"};
  const std::optional<MemoryLimit> own = ulimit_on_memory();
  return own && own->bytes < least.bytes ? *own : least;
}

std::size_t memory_to_plan_with() { return std::min(machine_memory() / 10 * 9, control_group_limit()); }

std::optional<MemoryLimit> ulimit_on_memory() {
  const std::size_t addresses = memory_ulimit(RLIMIT_AS);
  const std::size_t data = memory_ulimit(RLIMIT_DATA);
  if (std::min(addresses, data) == RLIM_INFINITY) return std::nullopt;
  return data < addresses ? MemoryLimit{data, "ulimit -d"} : MemoryLimit{addresses, "ulimit -v"};
}

std::size_t bytes_left_under_ulimit() {
  if (!ulimit_on_memory()) return SIZE_MAX;
  std::size_t all_pages = 0;
  std::size_t other = 0;
  std::size_t data_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> other >> other >> other >> other >> data_pages;
  const auto left = [](std::size_t limit, std::size_t pages) { return limit - std::min(limit, pages * getpagesize()); };
  return std::min(left(memory_ulimit(RLIMIT_AS), all_pages), left(memory_ulimit(RLIMIT_DATA), data_pages));
}

void exit_when_driver_lacks_memory(const std::string& message, int code) {
  last_words = strdup(message.c_str());  // Never freed, as a driver may crash during exit.
  last_code = code;
  // Each further heap would reserve 64 MiB of addresses.
  mallopt(M_ARENA_MAX, 1);
  catch_driver_crashes();
  std::set_new_handler([] {
    if (is_in_driver) exit_for_lack_of_memory(0);
    throw std::bad_alloc();
  });
}

// A driver and its compiler install handlers of their own at any time.
InDriver::InDriver() {
  is_in_driver = true;
  catch_driver_crashes();
}

InDriver::~InDriver() {
  is_in_driver = false;
  catch_driver_crashes();
}

}  // namespace voxflow
