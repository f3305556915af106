#pragma once

#include <cstddef>
#include <string>

namespace voxflow {

/// The totals of one kernel's launches.
struct KernelTime {
  std::string name;
  std::size_t calls = 0;
  double seconds = 0;
  double bytes = 0;  ///< The least that the launches must move: each plane once in each direction that it travels.
};

}  // namespace voxflow
