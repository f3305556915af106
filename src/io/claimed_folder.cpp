#include "io/claimed_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include "io/file_fault.h"

namespace voxflow {
namespace {

Descriptor folder_lock_file(const std::filesystem::path& folder) {
  return naming_file(folder, [&] {
    std::filesystem::create_directories(folder);
    // NFS locks only files that are open for writing.
    return Descriptor(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), "cannot be written");
  });
}

}  // namespace

ClaimedFolder::ClaimedFolder(const std::filesystem::path& folder) : lock_(folder_lock_file(folder)) {
  // Some cluster file systems have no locks. Outputs still appear whole there, but an unfinished one may be in use.
  if (flock(lock_.number(), LOCK_EX) != 0) return;
  naming_file(folder, [&] {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(".voxflow-") && name.ends_with(".part")) std::filesystem::remove(entry.path());
    }
  });
}

}  // namespace voxflow
