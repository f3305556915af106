#pragma once

#include "io/descriptor.h"

namespace voxflow {

/// A folder that this process alone writes to for now, among all that claim it.
class ClaimedFolder {
 public:
  /// Makes the folder if need be, waits for any other claim to end, and removes the unfinished files of killed runs.
  /// Throws a DataError.
  explicit ClaimedFolder(const std::filesystem::path& folder);

  static bool was_ever_claimed(const std::filesystem::path& folder);

  /// False on a file system without locks.
  bool is_exclusive() const { return is_exclusive_; }

 private:
  Descriptor lock_;
  bool is_exclusive_;
};

}  // namespace voxflow
