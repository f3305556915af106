#pragma once

#include "batch/batch_job.h"

namespace voxflow {

/// Checks the headers of the shard's rows that are not done, and says what they will need. Writes nothing. Warns of
/// each row that cannot run, and then throws a DataError.
std::string dry_run(const BatchJob& job, const Warn& warn);

}  // namespace voxflow
