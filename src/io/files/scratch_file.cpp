#include "io/files/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/files/file_fault.h"
#include "io/files/staged_file.h"

namespace voxflow {

// The staged file's name is removed as soon as it is open. O_TMPFILE would not work on NFS.
ScratchFile::ScratchFile(const std::filesystem::path& folder)
    : file_(open(StagedFile(folder / "scratch").path().c_str(), O_RDWR | O_CLOEXEC), "no scratch file can be made") {}

Bytes ScratchFile::read(std::size_t offset, std::size_t size) const {
  Bytes bytes(size);
  seek_to(file_, offset);
  if (!file_.read(bytes.span())) throw FileFault("its scratch copy is truncated");
  return bytes;
}

void seek_to(const Descriptor& file, std::size_t offset) {
  if (lseek(file.number(), static_cast<off_t>(offset), SEEK_SET) < 0) throw_errno("cannot be positioned");
}

}  // namespace voxflow
