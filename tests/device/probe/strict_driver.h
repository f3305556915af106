#pragma once
// Stands between a test program and the OpenCL driver, and refuses large work-groups as some drivers do.

#include <cstddef>
#include <cstdint>

namespace voxflow {

/// In work-items of one group.
struct DriverLimits {
  std::size_t kernel_items = SIZE_MAX;  ///< Every kernel's own limit, as if it needed many registers.
  std::size_t build_items = SIZE_MAX;   ///< Builds fail above this.
  std::size_t launch_items = SIZE_MAX;  ///< Launches fail above this, without warning.
  /// Unlike the others, in voxels of one tile. Above this the driver is out of resources, as Intel's is.
  std::size_t tile_voxels = SIZE_MAX;
};

extern DriverLimits driver_limits;

}  // namespace voxflow
