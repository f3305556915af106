#include "file_jobs/job_plan.h"

#include <fmt/core.h>

#include "core/text/text.h"
#include "io/transform/transform_file.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {

void require_host_memory(const MemoryPlan& plan, const LargeVolumeOptions& options, const std::string& subject) {
  if (!options.max_host_memory || plan.host_bytes <= *options.max_host_memory) return;
  throw DataError(fmt::format("{}: too little host memory: the job needs {}, and {} allows {}", subject,
                              format_bytes(plan.host_bytes), setting("max_host_memory"),
                              format_bytes(*options.max_host_memory)));
}

MemoryPlan plan_job(Device& device, const PairJob& job, const Warn& warn) {
  auto [shape, moving] = read_pair_headers(job, warn);
  check_outputs_fit(job, shape.fixed, moving);
  for (const auto& mask : {job.fixed_mask, job.moving_mask}) {
    if (!mask.empty()) shape.masks.push_back(read_grid(mask, {.spacing = job.fixed_reading.spacing}, warn));
  }
  if (std::error_code unknown; !job.start.empty() && !exists(job.start, unknown))
    throw DataError(job.start, "cannot be read: No such file or directory");
  // An earlier field lies on the fixed grid as a rule, and not every format tells its own before it is read.
  if (!job.start.empty() && !is_transform_name(job.start)) shape.start_field = shape.fixed;
  require_room_for_job(device, shape, job.settings.options(), wanted_by(job));
  MemoryPlan plan = plan_memory(device, shape, job.settings.options(), wanted_by(job));
  // All channels, as they are read and as they are warped.
  if (moving.channels > 1)
    plan.host_bytes += (shape.fixed.voxels() + shape.moving.voxels()) * moving.channels * pixel_bytes(moving.type);
  require_host_memory(plan, job.large, job.fixed.string() + " and " + job.moving.string());
  return plan;
}

std::string plan_text(const DeviceInfo& device, const MemoryPlan& plan) {
  const auto line = [](std::string_view name, std::size_t bytes) {
    return fmt::format("{}: {} bytes ({})\n", name, bytes, format_bytes(bytes));
  };
  return fmt::format("device: {} ({})\n", device.name, device.kind()) + line("device memory", plan.device_bytes) +
         line("host memory", plan.host_bytes) +
         (plan.in_blocks ? "in blocks: yes\n" + line("device memory without blocks", plan.whole_device_bytes)
                         : "in blocks: no\n");
}

std::string dry_run(const PairJob& job, const Warn& warn) {
  const PairRun checks_outputs(job, {});
  Device device(job.device);
  return plan_text(device.info(), plan_job(device, job, warn));
}

}  // namespace voxflow
