#include "pipeline/job_plan.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/transform_file.h"

namespace voxflow {

MemoryPlan plan_job(const Device& device, const PairJob& job, const Warn& warn) {
  JobShape shape{read_grid(job.fixed, job.fixed_reading, warn), read_grid(job.moving, job.moving_reading, warn)};
  const auto grid_of = [&](const std::filesystem::path& file) {
    return read_grid(file, {.spacing = job.fixed_reading.spacing}, warn);
  };
  for (const auto& mask : {job.fixed_mask, job.moving_mask}) {
    if (!mask.empty()) shape.masks.push_back(grid_of(mask));
  }
  for (const ChannelFiles& channel : job.further_channels)
    shape.further_volumes.insert(shape.further_volumes.end(), {grid_of(channel.fixed), grid_of(channel.moving)});
  // An earlier field lies on the fixed grid as a rule, and not every format tells its own before it is read.
  if (!job.start.empty() && !is_transform_name(job.start)) shape.start_field = shape.fixed;
  const MemoryPlan plan = plan_memory(device, shape, job.options, wanted_by(job));
  if (job.max_host_memory && plan.host_bytes > *job.max_host_memory) {
    throw DataError(fmt::format("{} and {}: too little host memory: the job needs {}, and --max-host-memory allows {}",
                                job.fixed.string(), job.moving.string(), format_bytes(plan.host_bytes),
                                format_bytes(*job.max_host_memory)));
  }
  return plan;
}

std::string dry_run(const PairJob& job, const Warn& warn) {
  const PairRun checks_outputs(job, {});
  const Device device(job.device);
  const MemoryPlan plan = plan_job(device, job, warn);
  const auto line = [](std::string_view name, std::size_t bytes) {
    return fmt::format("{}: {} bytes ({})\n", name, bytes, format_bytes(bytes));
  };
  return fmt::format("device: {} ({})\n", device.info().name, device.info().kind()) +
         line("device memory", plan.device_bytes) + line("host memory", plan.host_bytes) +
         (plan.in_blocks ? "in blocks: yes\n" + line("device memory without blocks", plan.whole_device_bytes)
                         : "in blocks: no\n");
}

}  // namespace voxflow
