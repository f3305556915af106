#pragma once

#include <functional>
#include <optional>

#include "core/error.h"
#include "core/summary.h"
#include "core/volume.h"
#include "device/device.h"
#include "solver/options.h"

namespace voxflow {

struct Pair {
  Volume fixed;
  Volume moving;
};

/// What to make besides the field.
struct Wanted {
  bool warped = false;
  bool jacobian = false;
  bool energies = false;
  std::optional<float> fill{};  ///< For the warped image where the moving one has no voxel; by default its least value.
};

/// All may be empty.
struct Observer {
  Warn warn{};
  std::function<void(double)> progress{};  ///< From 0 to 1. Waits for the device after each warp.
};

struct Registration {
  Field field;
  std::optional<Volume> warped{};
  std::optional<Volume> jacobian{};
  Summary summary{};
};

/// The volumes share no space after the alignment.
struct NoOverlap : DataError {
  using DataError::DataError;
};

/// What `precision` means on this device.
Format storage_for(Precision precision, const DeviceInfo& device);

/// Finds the field for which moving(x + u(x)) matches fixed(x).
Registration register_pair(Device& device, const Pair& pair, const Options& options, const Wanted& wanted = {},
                           const Observer& observer = {});

/// Builds the kernels that these settings use, by registering a tiny pair.
void warm_up(Device& device, const Options& options, const Wanted& wanted);

}  // namespace voxflow
