#pragma once

#include <cstdlib>

namespace voxflow {

/// Whether this is `./dev test --full`, which also tries the rare cases of large matrices.
inline bool is_full_run() { return std::getenv("VOXFLOW_FULL_TESTS") != nullptr; }

}  // namespace voxflow
