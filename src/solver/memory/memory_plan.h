#pragma once

#include "solver/registration.h"

namespace voxflow {

/// How much device memory a job may plan with. Unlike the free memory, it does not depend on earlier jobs.
struct MemoryBudget {
  static MemoryBudget for_whole_job(const Device& device);
  static MemoryBudget for_blocks(const Device& device);

  bool holds(std::size_t need, std::size_t need_in_one_buffer) const {
    return need <= bytes && need_in_one_buffer <= largest_buffer;
  }
  bool holds(const Size3& size, std::size_t voxel_bytes) const;

  std::size_t bytes;
  std::size_t largest_buffer;
  std::size_t reserve;  ///< Kept back for tables and partial sums.
};

/// All of a pair that its need for memory depends on.
struct JobShape {
  Grid fixed;
  Grid moving;
  std::vector<Grid> masks{};
  std::vector<Grid> further_volumes{};  ///< Two for each further channel.
  std::optional<Grid> start_field{};
  bool has_missing_voxels = true;  ///< By a mask, padding or NaN; the headers cannot rule it out.
};

struct MemoryPlan {
  std::size_t whole_device_bytes = 0;  ///< The least limit under which the job is not split.
  bool in_blocks = false;
  std::size_t device_bytes = 0;  ///< The most that it will use.
  std::size_t host_bytes = 0;    ///< For the process; with the device's memory, if that is the host's.
};

MemoryPlan plan_memory(const Device& device, const JobShape& shape, const Options& options, const Wanted& wanted);

bool needs_blocks(const Device& device, const Pair& pair, const Options& options, const Wanted& wanted);

}  // namespace voxflow
