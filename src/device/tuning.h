#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/device_info.h"
#include "device/shape.h"

namespace voxflow {

/// Which kernel variants a device runs.
struct Tuning {
  Schedule schedule = Schedule::Tiles;
  Shape shape{};
  std::map<std::string, Shape, std::less<>> kernel_shapes{};  ///< Exceptions to `shape`.

  int fused_iterations = 2;  ///< In one pass of the schedule Fused.

  const Shape& shape_of(std::string_view kernel) const;
  /// Whether voxels are stored in 8×8 bricks, which suit narrow tiles, or in plain rows.
  bool bricks() const { return schedule == Schedule::Tiles && shape.tile[0] <= 8; }
};

/// What the user asked for; the device's own best choice fills in the rest.
Tuning choose_tuning(const DeviceInfo& device, std::optional<Schedule> schedule, std::optional<Size3> tile);

/// What `voxflow tune` tries on this device. Within one schedule, the shapes of any of them may be mixed.
std::vector<Tuning> tuning_candidates(const DeviceInfo& device);

}  // namespace voxflow
