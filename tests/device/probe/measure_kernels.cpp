#include "device/probe/measure_kernels.h"

namespace voxflow {

void launch_measure_kernels(Device&) {}

}  // namespace voxflow
