#pragma once

#include "file_jobs/chain_jobs.h"

namespace voxflow {

/// Warns of what `job` would do to this input that its user may not expect.
void doubt_apply_input(const ApplyJob& job, const Image& input, const Warn& warn);

}  // namespace voxflow
