#include "file_jobs/job_plan.h"

#include <fmt/core.h>

#include "core/text/text.h"
#include "io/transform/chain_entry.h"
#include "io/transform/transform_file.h"
#include "jobs/transforms.h"
#include "os/memory_limits.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {
namespace {

bool may_hold_field(const std::filesystem::path& start) {
  const std::filesystem::path file = ChainEntry(start).file;
  if (std::error_code unknown; !exists(file, unknown))
    throw DataError(file, "cannot be read: No such file or directory");
  return !is_transform_name(file) || !as_affine(read_transform_parts(file));
}

}  // namespace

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
  shape.guidance = read_guidance_shape(job, warn);
  // An earlier field lies on the fixed grid as a rule, and not every format tells its own before it is read.
  if (!job.start.empty() && may_hold_field(job.start)) shape.start_field = shape.fixed;
  require_room_for_job(device, shape, job.settings.options(), wanted_by(job));
  MemoryPlan plan = plan_memory(device, shape, job.settings.options(), wanted_by(job));
  // All channels, as they are read and as they are warped.
  if (moving.channels > 1)
    plan.host_bytes += (shape.fixed.voxels() + shape.moving.voxels()) * moving.channels * pixel_bytes(moving.type);
  if (!ants_files(job).warp.empty()) plan.host_bytes += 24 * shape.fixed.voxels();
  require_host_memory(plan, job.large, job.fixed.string() + " and " + job.moving.string());
  return plan;
}

void require_host_holds(std::size_t bytes, const LargeVolumeOptions& options, const std::string& subject) {
  const MemoryLimit limit = host_memory_limit();
  if (options.max_host_memory || bytes <= limit.bytes) return;
  throw DataError(fmt::format(
      "{}: too little host memory: the job needs {}, and {} allows {}; for another host, give its memory as {}",
      subject, format_bytes(bytes), limit.name, format_bytes(limit.bytes), setting("max_host_memory")));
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
  const MemoryPlan plan = plan_job(device, job, warn);
  require_host_holds(plan.host_bytes, job.large, job.fixed.string() + " and " + job.moving.string());
  return plan_text(device.info(), plan);
}

}  // namespace voxflow
