#pragma once

#include <vector>

namespace voxflow {

// Faulting in a volume's memory page by page takes several times as long as filling it.

/// Empty, with room for this many values.
std::vector<float> room_on_large_pages(std::size_t count);
std::vector<float> zeros_on_large_pages(std::size_t count);

}  // namespace voxflow
