#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace voxflow {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// An open file, every failure of which is an exception.
class Descriptor {
 public:
  /// Takes over what a system call returned, or throws `failure` with its errno.
  Descriptor(int number, const char* failure);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  static Descriptor for_writing(const std::filesystem::path& file);

  int number() const { return number_; }
  /// False if the file ends first.
  bool read(std::span<std::byte> bytes) const;
  /// Likewise from `offset`, on any thread.
  bool read_at(std::size_t offset, std::span<std::byte> bytes, const char* failure) const;
  void write(ByteSpan bytes) const;
  /// Network file systems report a full disk only here.
  void close();

 private:
  int number_;
};

}  // namespace voxflow
