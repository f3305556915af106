#pragma once

#include "series/series_job.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {

/// For its largest frame. Throws as plan_job() does.
MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series);

/// Checks the headers, and says what the job will need. Writes nothing.
std::string dry_run(const SeriesJob& job, const Warn& warn);

}  // namespace voxflow
