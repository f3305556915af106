#include "os/scratch_file.h"

#include "os/staged_file.h"

namespace voxflow {

// The staged file's name is removed as soon as it is open. O_TMPFILE would not work on NFS.
ScratchFile::ScratchFile(const std::filesystem::path& folder)
    : file_(StagedFile(folder / "scratch").path(), Descriptor::Access::Update, "no scratch file can be made") {}

Bytes ScratchFile::read(std::size_t offset, std::size_t size) const {
  Bytes bytes(size);
  if (!file_.read_at(offset, bytes.span(), "cannot be read")) throw std::runtime_error("its scratch copy is truncated");
  return bytes;
}

}  // namespace voxflow
