#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "os/bytes.h"
#include "os/descriptor.h"

namespace voxflow {

/// An open regular file, or a range of it, from which parts are copied into memory. A mapping would follow later
/// changes of the file, and raise SIGBUS where it has shrunk.
class InputFile {
 public:
  /// Faults start with `subject`, as in "its data file a.raw ".
  explicit InputFile(const std::filesystem::path& path, const std::string& subject = "");

  std::size_t size() const { return size_; }
  /// As much of that range as there is. Reads nothing.
  InputFile part(std::size_t offset, std::size_t size = -1) const;
  /// As much of that range as there is. Throws a FileFault if the file has changed since it was opened.
  Bytes read(std::size_t offset = 0, std::size_t size = -1) const;
  /// All of it in order, without holding it whole.
  void read_in_pieces(const std::function<void(ByteSpan)>& take) const;

 private:
  struct Opened;

  std::shared_ptr<const Opened> file_;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
};

}  // namespace voxflow
