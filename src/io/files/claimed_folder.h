#pragma once

#include <chrono>

#include "os/descriptor.h"

namespace voxflow {

/// A folder that this process alone writes to for now, among all that claim it.
class ClaimedFolder {
 public:
  /// Makes the folder if need be, waits for any other claim to end, and removes the unfinished files of killed runs.
  /// Throws a DataError.
  explicit ClaimedFolder(const std::filesystem::path& folder);

  /// `time` is a file's, as in FileState.
  static bool was_claimed_before(const std::filesystem::path& folder, std::chrono::nanoseconds time);

  /// False on a file system without locks.
  bool is_exclusive() const { return is_exclusive_; }

 private:
  Descriptor lock_;
  bool is_exclusive_;
};

}  // namespace voxflow
