#pragma once

#include <filesystem>
#include <vector>

namespace voxflow {

/// Keeps PoCL out of its shared cache, which races between processes and fails when it is damaged or read-only.
/// PoCL gets a folder for this process alone, and ProgramCache keeps the kernels between runs.
///
/// It sets PoCL's environment variables, except those that the user has set. So a program makes one before it starts
/// any thread, and keeps it until its last Device is gone.
class DriverCache {
 public:
  /// Uses the first of `places` that will do, and clears it of the folders that killed processes left.
  explicit DriverCache(const std::vector<std::filesystem::path>& places = usual_places());
  DriverCache(const DriverCache&) = delete;
  DriverCache& operator=(const DriverCache&) = delete;
  ~DriverCache();

  /// Empty if PoCL was left to itself.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  static std::vector<std::filesystem::path> usual_places();
  bool claim_folder_in(const std::filesystem::path& place);

  std::filesystem::path folder_;
  int lock_ = -1;  ///< Tells other processes that the folder is in use.
};

}  // namespace voxflow
