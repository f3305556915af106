#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace voxflow {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Reports the system call that just failed.
[[noreturn]] void throw_errno(const char* what);

/// An open file, every failure of which is an exception.
class Descriptor {
 public:
  /// Fill is for an empty file: ext4 starts to write a truncated one to the disk when it is closed, which takes long.
  enum class Access { Read, Fill, Overwrite, Update, UpdateOrCreate };

  Descriptor(const std::filesystem::path& file, Access access, const char* failure = "cannot be written");
  /// Takes over what a system call returned, or throws `failure` with its errno.
  Descriptor(int number, const char* failure);
  Descriptor(Descriptor&& other) noexcept;
  ~Descriptor();

  /// An empty file that is on no disk.
  static Descriptor in_memory();
  /// For writing to a device, a pipe or one of this process's descriptors.
  static Descriptor for_stream(const std::filesystem::path& target);

  int number() const { return number_; }
  /// A name under which this process can open it again.
  std::filesystem::path path() const;
  /// On any thread. False if the file ends first.
  bool read_at(std::size_t offset, std::span<std::byte> bytes, const char* failure) const;
  void write(ByteSpan bytes) const;
  /// For a socket. They throw a system_error if its other end is closed, and raise no SIGPIPE.
  void send(ByteSpan bytes) const;
  void receive(std::span<std::byte> bytes) const;
  void seek(std::size_t offset) const;
  /// Waits until no other process has the lock, and keeps it while open. False on a file system without locks.
  bool lock() const;
  /// Network file systems report a full disk only here.
  void close();

 private:
  int number_;
};

/// Whether it is in the folder to which /dev/stdout and /dev/fd/3 lead.
bool is_own_descriptor(const std::filesystem::path& target);
/// Throws if it exists, and this process may not write to it.
void require_write_permission(const std::filesystem::path& target);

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

}  // namespace voxflow
