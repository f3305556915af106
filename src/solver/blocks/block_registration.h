#pragma once

#include "solver/memory/memory_plan.h"

namespace voxflow {

/// Throws a DeviceError if the job fits the device neither whole nor in blocks.
void require_room_for_job(Device& device, JobShape shape, const Options& options, const Wanted& wanted);

/// register_pair() for a job that the device cannot hold. The images and the field stay on the host, and each level
/// that does not fit passes through the device in overlapping blocks.
Registration register_in_blocks(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                                const Observer& observer);

}  // namespace voxflow
