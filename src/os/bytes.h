#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace voxflow {

/// Memory that costs nothing until it is touched. Copies and parts share it, and a part may have any alignment.
class Bytes {
 public:
  Bytes() = default;
  /// All zero.
  explicit Bytes(std::size_t size);

  std::byte* data() const { return data_.get(); }
  const std::shared_ptr<std::byte>& owner() const { return data_; }
  std::size_t size() const { return size_; }
  std::span<std::byte> span() const { return {data(), size_}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size_}; }
  /// As much of that range as there is.
  Bytes part(std::size_t offset, std::size_t size = -1) const;

 private:
  std::shared_ptr<std::byte> data_;
  std::size_t size_ = 0;
};

/// Faulting in a volume's memory page by page takes several times as long as filling it.
void prefer_large_pages(void* start, std::size_t size);

}  // namespace voxflow
