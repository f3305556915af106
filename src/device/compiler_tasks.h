#pragma once

#include "os/helper_process.h"

namespace voxflow {

/// What a helper process must serve in order to compile kernels.
HelperTasks compiler_tasks();

}  // namespace voxflow
