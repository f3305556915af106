#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "core/error.h"
#include "core/image/volume.h"
#include "core/summary.h"
#include "device/device.h"
#include "solver/guide/guidance.h"
#include "solver/options/options.h"

namespace voxflow {

/// Another view of the same two subjects, such as T2 beside T1. It may lie on other grids.
struct Channel {
  Volume fixed;
  Volume moving;
  double weight = 1;  ///< Against the first channel's 1.
};

struct Pair {
  Volume fixed;
  Volume moving;
  /// On any grid; voxels where a mask is zero or absent are not compared.
  std::optional<Volume> fixed_mask{};
  std::optional<Volume> moving_mask{};
  std::vector<Channel> further_channels{};
  /// An earlier result, which takes the place of the alignment.
  std::variant<std::monostate, Affine, Field> start{};
  Guidance guidance{};
};

inline const Volume* pointer_to(const std::optional<Volume>& volume) { return volume ? &*volume : nullptr; }

/// What to make besides the field.
struct Wanted {
  bool warped = false;
  bool jacobian = false;
  bool inverse = false;
  bool energies = false;
  bool confidence = false;      ///< The solver only plans for it; register_and_report() makes it.
  std::optional<float> fill{};  ///< For the warped image where the moving one has no voxel; by default its background.
};

/// All may be empty.
struct Observer {
  Warn warn{};
  std::function<void(double)> progress{};  ///< From 0 to 1. Waits for the device after each warp.
};

/// What loose edges let in, from least to most.
enum class Looseness { None, Gaps, Context };

struct Registration {
  Field field;
  std::optional<Volume> warped{};
  std::optional<Volume> jacobian{};
  std::optional<Field> inverse{};
  std::optional<Volume> confidence{};
  Summary summary{};
  Looseness looseness = Looseness::None;
  Options options{};  ///< Those that it was found with.
};

enum class Role { Fixed, Moving };

/// A volume could not be registered. The message does not name it, as the solver sees no file.
struct UnusableVolume : DataError {
  UnusableVolume(Role whose, int which, const std::string& cause) : DataError(cause), role(whose), channel(which) {}
  Role role;
  int channel;
};

/// The volumes share no space after the alignment.
struct NoOverlap : DataError {
  using DataError::DataError;
};

struct UnusableStart : DataError {
  using DataError::DataError;
};

/// What `precision` means on this device.
Format storage_for(Precision precision, const DeviceInfo& device);

/// Finds the field for which moving(x + u(x)) matches fixed(x); in blocks, if the device cannot hold the job.
Registration register_pair(Device& device, const Pair& pair, const Options& options, const Wanted& wanted = {},
                           const Observer& observer = {});

}  // namespace voxflow
