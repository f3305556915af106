#pragma once

#include "io/descriptor.h"

namespace voxflow {

/// A folder that this process alone writes to for now, among all that claim it.
class ClaimedFolder {
 public:
  /// Makes the folder if need be, waits for any other claim to end, and removes the unfinished files of killed runs.
  /// Throws a DataError.
  explicit ClaimedFolder(const std::filesystem::path& folder);

 private:
  Descriptor lock_;
};

}  // namespace voxflow
