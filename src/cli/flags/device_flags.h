#pragma once

#include "cli/flags/flags.h"
#include "device/device.h"

namespace voxflow {

FlagGroup device_flags();
DeviceOptions device_options(const Arguments& arguments);
std::optional<Size3> tile_option(const Arguments& arguments);

}  // namespace voxflow
