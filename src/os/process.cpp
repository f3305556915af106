#include "os/process.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace voxflow {
namespace {

std::size_t soft_limit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

}  // namespace

int process_id() { return getpid(); }
const char* program_name() { return program_invocation_name; }
bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }
std::size_t address_space_limit() { return soft_limit(RLIMIT_AS); }
std::size_t file_size_limit() { return soft_limit(RLIMIT_FSIZE); }

int usable_cores() {
  std::array<cpu_set_t, 8> allowed{};  // One set covers only 1024 cores.
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof allowed, allowed.data());
}

std::filesystem::path user_folder(const char* variable, const char* in_home) {
  if (const char* base = std::getenv(variable); base != nullptr && *base != 0)
    return std::filesystem::path(base) / "voxflow";
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != 0)
    return std::filesystem::path(home) / in_home / "voxflow";
  return {};
}

}  // namespace voxflow
