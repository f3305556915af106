#pragma once

#include "os/bytes.h"
#include "os/descriptor.h"

namespace voxflow {

/// Room on the disk for what need not be in memory. It has no name, so nothing is left of it however the process ends.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);

  /// Empty at first, and open for reading and writing.
  const Descriptor& file() const { return file_; }
  Bytes read(std::size_t offset, std::size_t size) const;

 private:
  Descriptor file_;
};

}  // namespace voxflow
