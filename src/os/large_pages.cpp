#include "os/large_pages.h"

#include <sys/mman.h>

#include <memory>

namespace voxflow {

std::vector<float> room_on_large_pages(std::size_t count) {
  std::vector<float> values;
  values.reserve(count);
  constexpr std::size_t large_page = 2 << 20;
  void* start = values.data();
  std::size_t size = count * sizeof(float);
  if (std::align(large_page, large_page, start, size) != nullptr) {
    madvise(start, size / large_page * large_page, MADV_HUGEPAGE);
  }
  return values;
}

std::vector<float> zeros_on_large_pages(std::size_t count) {
  std::vector<float> values = room_on_large_pages(count);
  values.resize(count);
  return values;
}

}  // namespace voxflow
