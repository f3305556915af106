#pragma once

#include <filesystem>

namespace voxflow {

/// A transform as a user names it: FILE, or as for ANTs [FILE,0] and, for its inverse, [FILE,1].
struct ChainEntry {
  /// A file that has the very name wins.
  explicit ChainEntry(const std::filesystem::path& word);

  /// The word for the same entry, with its file taken relative to `folder`.
  std::filesystem::path within(const std::filesystem::path& folder) const;

  std::filesystem::path file;
  bool is_inverted = false;
};

}  // namespace voxflow
