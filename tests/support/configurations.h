#pragma once

#include <string>
#include <vector>

#include "device/device.h"

namespace voxflow {

/// One family of kernel variants.
struct Configuration {
  std::string name;
  DeviceOptions options;
  Format format = Format::Float;
  /// Only kernels that look at neighbours differ enough from another configuration's to be worth compiling.
  bool stencils_only = false;
  /// No device gets it by default, so only a full run tries it.
  bool is_rare = false;
};

/// A configuration that is added here is checked against the reference, and under Oclgrind.
const std::vector<Configuration>& configurations();
const Configuration& configuration(std::string_view name);

/// Configurations with the same schedule and tile share a device, so that each kernel is built once.
Device& shared_device(const Configuration& configuration);

}  // namespace voxflow
