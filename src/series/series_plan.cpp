#include "series/series_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "file_jobs/job_plan.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {

MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series) {
  const Grid& reference = series.frames[job.reference].grid;
  const Grid& largest =
      std::ranges::max_element(series.frames, {}, [](const FrameSource& frame) { return frame.grid.voxels(); })->grid;
  JobShape shape{job.tracking.frame_to_frame ? largest : reference, largest};
  if (!job.mask.empty()) shape.masks.push_back(read_grid(job.mask, {.spacing = job.reading.spacing}, {}));
  const Options options = job.settings.options();
  const bool has_starts = !job.tracking.independent && options.align == Align::None;
  if (has_starts || job.tracking.frame_to_frame) shape.start_field = shape.fixed;
  require_room_for_job(device, shape, options, wanted_of_frames(job));
  MemoryPlan plan = plan_memory(device, shape, options, wanted_of_frames(job));
  // The frame and its correction; a second attempt's fields; the labels, twice; the last frame and the chain to it.
  plan.host_bytes += largest.voxels() * (12 + (has_starts ? 24 : 0) + (job.labels.empty() ? 0 : 20) +
                                         (job.tracking.frame_to_frame ? 32 : 0));
  require_host_memory(plan, job.large, job.inputs[0].string());
  return plan;
}

std::string dry_run(const SeriesJob& job, const Warn& warn) {
  const FrameSeries series = open_series(job, warn);
  Device device(job.device);
  return fmt::format("frames: {}\n", series.frames.size()) + plan_text(device.info(), plan_series(device, job, series));
}

}  // namespace voxflow
