#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Most of the kernels that the default preset uses under `--kernels fused`.
std::vector<Kernel> usual_kernels(Format format);

/// Builds the kernels that these settings use, by registering a tiny pair.
void warm_up(Device& device, const Options& options, const Wanted& wanted);

/// Throws a DeviceError unless the device recovers a known shift. Drivers do miscompile kernels without any error.
void self_test(Device& device, Precision precision);

}  // namespace voxflow
