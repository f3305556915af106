#pragma once

#include <cstddef>

namespace voxflow {

/// Faulting in a volume's memory page by page takes several times as long as filling it.
void prefer_large_pages(void* start, std::size_t size);

}  // namespace voxflow
