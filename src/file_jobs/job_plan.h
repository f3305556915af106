#pragma once
// What a job will need, from its files' headers alone.

#include "file_jobs/pair_job.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {

/// Throws a DataError that starts with `subject` if the plan needs more than `max_host_memory`.
void require_host_memory(const MemoryPlan& plan, const LargeVolumeOptions& options, const std::string& subject);

/// Throws as the above does, or a DeviceError if not even blocks fit the device.
MemoryPlan plan_job(Device& device, const PairJob& job, const Warn& warn);

/// For a dry run. Throws a DataError if this host has less, unless `max_host_memory` stands for the job's own host.
void require_host_holds(std::size_t bytes, const LargeVolumeOptions& options, const std::string& subject);

/// What a dry run prints.
std::string plan_text(const DeviceInfo& device, const MemoryPlan& plan);

/// Checks the outputs and the headers, and says what the job will need. Writes nothing.
std::string dry_run(const PairJob& job, const Warn& warn);

}  // namespace voxflow
