#pragma once

#include "device/device_info.h"
#include "device/shape.h"

namespace voxflow {

/// What one work-group of a kernel that marches along z serves.
struct MarchColumn {
  int width;
  int height;
  int wasted_slices;  ///< That it goes through beyond its own.
  int copies = 1;     ///< So many work-groups serve each column.
};

struct MarchPlan {
  Size3 groups;
  int slices;  ///< For each work-group.
};

/// Cuts the columns along z, so that they fill the device and waste little.
MarchPlan plan_march(const DeviceInfo& device, const Shape& shape, const Size3& size, const MarchColumn& column);

}  // namespace voxflow
