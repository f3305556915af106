#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

/// $XDG_CACHE_HOME/voxflow or ~/.cache/voxflow; empty if neither variable is set.
std::filesystem::path cache_folder();

/// Compiled kernels on disk. It only saves time: a damaged entry is a miss, and a failed write is dropped.
class ProgramCache {
 public:
  using Binary = std::vector<unsigned char>;

  /// With an empty path nothing is kept.
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool enabled() const { return !folder_.empty(); }
  /// `key` holds everything that the binary depends on.
  std::optional<Binary> find(const std::string& key) const;
  void store(const std::string& key, const Binary& binary) const;

 private:
  std::filesystem::path file_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace voxflow
