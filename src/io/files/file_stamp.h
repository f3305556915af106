#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/files/descriptor.h"

namespace voxflow {

/// What differs once a file was written to or replaced.
struct FileState {
  std::uint64_t inode = 0;
  std::size_t size = 0;
  std::chrono::nanoseconds written{};
  /// Files from one archive often share their size and time, but to rename or copy one over another changes this.
  std::chrono::nanoseconds status_changed{};

  bool operator==(const FileState&) const = default;
};

/// Nothing unless it is a regular file.
std::optional<FileState> state_of(const std::filesystem::path& file);
std::optional<FileState> state_of(const Descriptor& file);

/// Whether the file, its size or the time of its last writing differ. Links, permissions and access times do not count.
bool was_written(const std::optional<FileState>& before, const std::optional<FileState>& now);

/// A file's size and time of change; empty if there is no such file.
std::string file_stamp(const std::filesystem::path& file);

/// A file's size and CRC-32, which a copy shares.
std::string content_stamp(const std::filesystem::path& file);

/// The place and stamp of an input and of all that is read with it: a header's data file, or a folder's files.
std::string input_stamp(const std::filesystem::path& input);

}  // namespace voxflow
