#pragma once

#include <filesystem>
#include <string>

#include "device/tuning.h"

namespace voxflow {

/// Where this device's tuning is kept: under $XDG_CONFIG_HOME/voxflow or ~/.config/voxflow. Empty without either.
std::filesystem::path stored_tuning_file(const DeviceInfo& device);

/// The contents of a tuning file.
std::string to_json(const Tuning& tuning, const DeviceInfo& device);

/// Throws a DataError that names the file.
Tuning read_tuning(const std::filesystem::path& file);

}  // namespace voxflow
