#pragma once
// Private to src/device.

#include <vector>

#include "device/opencl.h"

namespace voxflow {

/// The platforms that the ICD loader lists, and then those of drivers that it misses. docs/install.md gives the places.
/// The loader passes calls on to either kind, but refuses the second as a CL_CONTEXT_PLATFORM.
std::vector<cl::Platform> find_platforms();

}  // namespace voxflow
