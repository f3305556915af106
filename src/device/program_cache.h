#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

/// Compiled kernels on disk. It only saves time: a damaged entry is a miss, and a failed write is dropped.
class ProgramCache {
 public:
  using Binary = std::vector<unsigned char>;

  /// With an empty path nothing is kept.
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Under $XDG_CACHE_HOME or ~/.cache; empty if there is neither.
  static std::filesystem::path usual_folder();

  bool enabled() const { return !folder_.empty(); }
  /// `key` holds everything that the binary depends on.
  std::optional<Binary> find(const std::string& key) const;
  /// Without reading it, so it may yet be damaged.
  bool has(const std::string& key) const;
  void store(const std::string& key, const Binary& binary) const;

 private:
  std::filesystem::path file_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace voxflow
