#pragma once

#include <cstddef>
#include <optional>

namespace voxflow {

struct LargeVolumeOptions {
  std::optional<double> field_spacing{};  ///< In millimetres; for fields and their inverses as they are written.
  std::optional<std::size_t> max_host_memory{};
};

}  // namespace voxflow
