#include "os/large_pages.h"

#include <sys/mman.h>

#include <memory>

namespace voxflow {

void prefer_large_pages(void* start, std::size_t size) {
  constexpr std::size_t large_page = 2 << 20;
  if (std::align(large_page, large_page, start, size) != nullptr)
    madvise(start, size / large_page * large_page, MADV_HUGEPAGE);
}

}  // namespace voxflow
