#pragma once

#include "device/arena.h"
#include "solver/registration.h"

namespace voxflow {

/// All of a pair that its need for memory depends on.
struct JobShape {
  Grid fixed;
  Grid moving;
  std::vector<Grid> masks{};
  std::vector<Grid> further_volumes{};  ///< Two for each further channel.
  std::optional<Grid> start_field{};
  bool has_missing_voxels = true;  ///< By a mask, padding or NaN; the headers cannot rule it out.
  GuidanceShape guidance{};
};

struct MemoryPlan {
  std::size_t whole_device_bytes = 0;  ///< The least limit under which the job is not split.
  bool in_blocks = false;
  std::size_t device_bytes = 0;  ///< The most that it will use.
  std::size_t host_bytes = 0;    ///< For the process; with the device's memory, if that is the host's.

  /// With so many such jobs at once in one process.
  std::size_t host_bytes_of(std::size_t jobs) const;
};

/// The device's figures come from a rehearsal of the job.
MemoryPlan plan_memory(Device& device, const JobShape& shape, const Options& options, const Wanted& wanted);

/// Throws a DeviceError if the job fits the device neither whole nor in blocks.
void require_room_for_job(Device& device, JobShape shape, const Options& options, const Wanted& wanted);

/// The arena in which the job is resident; nothing if it must go in blocks. Throws as require_room_for_job() does.
std::optional<ArenaPlan> plan_resident_job(Device& device, const Pair& pair, const Options& options,
                                           const Wanted& wanted);

}  // namespace voxflow
