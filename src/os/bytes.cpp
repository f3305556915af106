#include "os/bytes.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

namespace voxflow {

Bytes::Bytes(std::size_t size) : size_(size) {
  if (size == 0) return;
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  data_ = {static_cast<std::byte*>(start), [size](std::byte* mapped) { munmap(mapped, size); }};
  // Only a hint: large pages make the first touch several times cheaper.
  madvise(data(), size, MADV_HUGEPAGE);
}

Bytes Bytes::part(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, size_);
  Bytes result;
  result.data_ = {data_, data() + offset};
  result.size_ = std::min(size, size_ - offset);
  return result;
}

void prefer_large_pages(void* start, std::size_t size) {
  constexpr std::size_t large_page = 2 << 20;
  if (std::align(large_page, large_page, start, size) != nullptr)
    madvise(start, size / large_page * large_page, MADV_HUGEPAGE);
}

}  // namespace voxflow
