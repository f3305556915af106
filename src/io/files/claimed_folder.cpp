#include "io/files/claimed_folder.h"

#include "io/files/file_fault.h"
#include "os/staged_file.h"

namespace voxflow {
namespace {

constexpr const char* lock_file_name = ".lock";

Descriptor folder_lock_file(const std::filesystem::path& folder) {
  return naming_file(folder, [&] {
    std::filesystem::create_directories(folder);
    // NFS locks only files that are open for writing.
    return Descriptor(folder / lock_file_name, Descriptor::Access::UpdateOrCreate);
  });
}

}  // namespace

ClaimedFolder::ClaimedFolder(const std::filesystem::path& folder)
    : lock_(folder_lock_file(folder)), is_exclusive_(lock_.lock()) {
  // Some cluster file systems have no locks. Outputs still appear whole there, but an unfinished one may be in use.
  if (!is_exclusive_) return;
  naming_file(folder, [&] {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (StagedFile::is_staged_name(entry.path().filename().string())) std::filesystem::remove(entry.path());
    }
  });
}

bool ClaimedFolder::was_claimed_before(const std::filesystem::path& folder, std::chrono::nanoseconds time) {
  const std::optional<FileState> lock = state_of(folder / lock_file_name);
  return lock && lock->written < time;
}

}  // namespace voxflow
