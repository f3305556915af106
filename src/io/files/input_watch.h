#pragma once

#include <map>
#include <vector>

#include "io/files/file_stamp.h"

namespace voxflow {

/// Notices inputs that change between the reading of their headers and of their voxels, or between two slices.
class InputWatch {
 public:
  /// Checksums cost one more reading, and also show a change that keeps the size and puts the time back.
  enum class By { Times, Checksums };

  InputWatch() = default;
  /// Notes the state of each input and of all that is read with it.
  explicit InputWatch(const std::vector<std::filesystem::path>& inputs, By by = By::Times);

  /// Throws a DataError that names a file which was written, replaced, added or removed since then.
  void check() const;

  /// The result of `read`, unless an input has changed. A change also takes the place of the error that it caused.
  template <typename Read>
  auto guard(const Read& read) const {
    try {
      auto result = read();
      check();
      return result;
    } catch (const std::runtime_error&) {
      check();
      throw;
    }
  }

 private:
  using States = std::map<std::filesystem::path, std::optional<FileState>>;

  std::map<std::filesystem::path, States> inputs_;
  std::map<std::filesystem::path, std::string> checksums_;
};

}  // namespace voxflow
