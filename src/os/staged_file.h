#pragma once

#include <filesystem>
#include <list>
#include <vector>

namespace voxflow {

/// A hidden, empty file beside `target`. It is removed on destruction or by a signal, unless it was published.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::filesystem::path& path() const { return *entry_; }

  static bool is_staged_name(std::string_view name);

  /// Renames each to its target; a signal is handled before the first or after the last. Returns how many were
  /// renamed, and leaves errno set if that is not all.
  static std::size_t publish(const std::vector<StagedFile*>& files);

 private:
  std::filesystem::path target_;
  std::list<std::filesystem::path>::iterator entry_;
  bool published_ = false;
};

/// For a signal handler that ends the process. No file can be staged or published afterwards.
void remove_staged_files_for_good();

/// Makes SIGINT, SIGTERM, SIGHUP and SIGPIPE remove staged files before they end the process, unless they are ignored,
/// and makes a write past the file size limit an ordinary error. For programs; a library leaves signals to its host.
void remove_staged_files_on_signal();

}  // namespace voxflow
