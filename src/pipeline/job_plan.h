#pragma once

#include "pipeline/pair_job.h"
#include "solver/memory_plan.h"

namespace voxflow {

/// From the files' headers alone. Throws a DataError if the job needs more than its `max_host_memory`.
MemoryPlan plan_job(const Device& device, const PairJob& job, const Warn& warn);

/// Checks the outputs and the headers, and says what the job will need. Writes nothing.
std::string dry_run(const PairJob& job, const Warn& warn);

}  // namespace voxflow
