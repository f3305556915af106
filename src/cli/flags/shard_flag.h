#pragma once

#include "batch/batch_job.h"
#include "cli/flags/flags.h"

namespace voxflow {

/// From --shard.
std::optional<Shard> shard_option(const Arguments& arguments);

}  // namespace voxflow
