#include "os/driver_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

namespace voxflow {
namespace {

constexpr const char* folder_variable = "POCL_CACHE_DIR";

/// With the host's name, because a lock on a network folder may not reach other hosts.
std::string folder_prefix() {
  utsname system{};
  uname(&system);
  return fmt::format("voxflow-pocl-{}-{}-", geteuid(), static_cast<const char*>(system.nodename));
}

/// PoCL loads each kernel as a shared library from its folder.
bool can_hold_kernels(const std::filesystem::path& place) {
  constexpr std::size_t ample_bytes = 32 << 20;
  struct statvfs volume {};
  return statvfs(place.c_str(), &volume) == 0 && (volume.f_flag & ST_NOEXEC) == 0 &&
         volume.f_bavail * volume.f_frsize >= ample_bytes;
}

int open_folder(const std::filesystem::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_abandoned_folders(const std::filesystem::path& place) {
  const std::string prefix = folder_prefix();
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(place, ignored); entry != end(entry); entry.increment(ignored)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    const int lock = open_folder(entry->path());
    if (lock < 0) continue;
    struct stat status {};
    if (fstat(lock, &status) == 0 && status.st_uid == geteuid() && flock(lock, LOCK_EX | LOCK_NB) == 0) {
      std::filesystem::remove_all(entry->path(), ignored);
    }
    close(lock);
  }
}

}  // namespace

std::vector<std::filesystem::path> DriverCache::usual_places() {
  // Memory comes first: PoCL syncs every file that it unpacks, which on a disk takes half as long as the whole start.
  std::error_code ignored;
  return {"/dev/shm", std::filesystem::temp_directory_path(ignored), "/var/tmp"};
}

DriverCache::DriverCache(const std::vector<std::filesystem::path>& places) {
  // A program's binary holds only the general form of a kernel. PoCL would compile a second one, in every process.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  if (const char* chosen = std::getenv(folder_variable); chosen != nullptr && *chosen != 0) return;
  for (const std::filesystem::path& place : places) {
    if (!can_hold_kernels(place)) continue;
    remove_abandoned_folders(place);
    if (!claim_folder_in(place)) continue;
    setenv(folder_variable, folder_.c_str(), 1);
    return;
  }
}

DriverCache::~DriverCache() {
  if (folder_.empty()) return;
  unsetenv(folder_variable);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  close(lock_);
}

bool DriverCache::claim_folder_in(const std::filesystem::path& place) {
  // Until it is locked, another process may take a new folder for abandoned.
  constexpr int attempts = 100;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::string name = place / (folder_prefix() + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr) return false;
    lock_ = open_folder(name);
    if (lock_ < 0) continue;
    flock(lock_, LOCK_EX);
    if (access(name.c_str(), W_OK) == 0) {
      folder_ = name;
      return true;
    }
    close(lock_);
  }
  return false;
}

}  // namespace voxflow
