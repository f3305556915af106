#include "series/series_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/image/background.h"
#include "file_jobs/job_plan.h"
#include "io/files/file_fault.h"
#include "io/files/input_watch.h"
#include "io/image/write.h"
#include "jobs/series_frame.h"
#include "series/series_outputs.h"
#include "solver/memory/memory_plan.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {
namespace {

/// Makes the folder and its parents if they are missing, and removes them again if nothing was published.
class SeriesFolder {
 public:
  explicit SeriesFolder(const std::filesystem::path& path) {
    naming_file(path, [&] {
      for (auto folder = absolute(path); !exists(folder); folder = folder.parent_path()) made_.push_back(folder);
      create_directories(path);
    });
  }
  SeriesFolder(const SeriesFolder&) = delete;
  SeriesFolder& operator=(const SeriesFolder&) = delete;
  ~SeriesFolder() {
    for (std::error_code not_empty; const std::filesystem::path& folder : made_) remove(folder, not_empty);
  }

 private:
  std::vector<std::filesystem::path> made_;  ///< The innermost first.
};

}  // namespace

void require_reference_frame(const SeriesJob& job, const FrameSeries& series) {
  if (job.reference < 0 || job.reference >= std::ssize(series.frames)) {
    throw UsageError(fmt::format("{} is {}, but the frames are 0 to {}", setting("reference"), job.reference,
                                 series.frames.size() - 1));
  }
}

FrameSeries open_series(const SeriesJob& job, const Warn& warn) {
  // One note, on the reference, stands for all frames.
  ReadOptions reading = job.reading;
  reading.note = {};
  FrameSeries series = open_frames(job.inputs, reading, job.folder, warn);
  require_reference_frame(job, series);
  const SeriesFiles files(job, series);
  files.require_room();
  check_image_fits(files.image_path("corrected"), {.grid = series.frames[job.reference].grid,
                                                   .type = job.correction.type.value_or(series.type),
                                                   .frames = static_cast<int>(series.frames.size()),
                                                   .channels = series.channels,
                                                   .quantity = Quantity::scalars});
  if (job.writes_fields)
    check_field_fits(files.field_path("field", job.reference), series.frames[job.reference].grid, job.large);
  for (int frame = 0; job.writes_inverses && frame < std::ssize(series.frames); ++frame)
    check_field_fits(files.field_path("inverse", frame), series.frames[frame].grid, job.large);
  return series;
}

Wanted wanted_of_frames(const SeriesJob& job) { return {.inverse = job.writes_inverses || !job.labels.empty()}; }

std::vector<FrameRow> track_series(Device& device, const SeriesJob& job, const FrameSeries& series,
                                   std::optional<Volume> mask, const Observer& observer, const KeepFrame& keep) {
  const Warn& warn = observer.warn;
  const int count = static_cast<int>(series.frames.size());
  ChannelVolumes volume = series.frames[job.reference].read();
  if (volume.padding && job.reading.note) {
    job.reading.note(fmt::format("{}, frame {}: {}", series.frames[job.reference].name, job.reference,
                                 padding_note(padded_voxels(volume), *volume.padding)));
  }
  Pair reference{volume, {}};
  for (const Volume& channel : volume.further) reference.further_channels.push_back({channel, {}});
  reference.fixed_mask = std::move(mask);
  Tracker tracker(device, std::move(reference), job.settings, job.tracking, wanted_of_frames(job));
  std::vector<FrameRow> rows(count);
  int done = 0;
  for (const int frame : outward_order(count, job.reference)) {
    const Warn warn_of_frame = [&](const std::string& warning) { warn(fmt::format("frame {}: {}", frame, warning)); };
    if (frame != job.reference) volume = series.frames[frame].read();
    const std::string name = fmt::format("{}, frame {}", series.frames[frame].name, frame);
    auto [result, row] = track_frame(tracker, frame - job.reference, {volume, name}, job.mask, warn_of_frame);
    Image image = volume.whole.value_or(volume);
    volume = {};
    row.source = series.frames[frame].name;
    if (row.grade == Grade::Failed) warn(fmt::format("frame {} likely failed. {}", frame, row.messages[0]));
    row.labels = keep(frame, std::move(image), std::move(result));
    rows[frame] = std::move(row);
    if (observer.progress) observer.progress(static_cast<double>(++done) / count);
  }
  return rows;
}

std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer) {
  const Warn warn = observer.warn ? observer.warn : [](const std::string&) {};
  const InputWatch frame_files(job.inputs, InputWatch::By::Checksums);
  const FrameSeries series = open_series(job, warn);
  Device device(job.device);
  if (job.large.max_host_memory) plan_series(device, job, series);
  const SeriesFolder folder(job.folder);
  SeriesOutputs outputs(job, series, warn);
  std::optional<Volume> mask;
  if (!job.mask.empty()) mask = read_volume(job.mask, {.spacing = job.reading.spacing}, warn);
  outputs.release_inputs();
  self_test(device, test_scope(job.settings.options()));
  const auto write = [&](int frame, Image image, Registration result) {
    outputs.write_corrected(device, frame, std::exchange(image, {}), result.field);
    std::vector<LabelVolume> volumes = outputs.write_carried(device, frame, result, warn);
    outputs.write_fields(device, frame, std::move(result));
    return volumes;
  };
  std::vector<FrameRow> rows = track_series(device, job, series, std::move(mask), {warn, observer.progress}, write);
  frame_files.check();
  outputs.commit(rows, warn);
  return rows;
}

MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series) {
  const Grid& reference = series.frames[job.reference].grid;
  const Grid& largest =
      std::ranges::max_element(series.frames, {}, [](const FrameSource& frame) { return frame.grid.voxels(); })->grid;
  JobShape shape{job.tracking.frame_to_frame ? largest : reference, largest};
  if (!job.mask.empty()) shape.masks.push_back(read_grid(job.mask, {.spacing = job.reading.spacing}, {}));
  for (int channel = 1; channel < series.compared_channels; ++channel)
    shape.further_volumes.insert(shape.further_volumes.end(), {shape.fixed, shape.moving});
  const Options options = job.settings.options();
  const bool has_starts = !job.tracking.independent && options.align == Align::None;
  if (has_starts || job.tracking.frame_to_frame) shape.start_field = shape.fixed;
  require_room_for_job(device, shape, options, wanted_of_frames(job));
  MemoryPlan plan = plan_memory(device, shape, options, wanted_of_frames(job));
  // The frame and its correction; a second attempt's fields; the labels, twice; the last frame and the chain to it.
  plan.host_bytes += largest.voxels() * (12 + (has_starts ? 24 : 0) + (job.labels.empty() ? 0 : 20) +
                                         (job.tracking.frame_to_frame ? 32 : 0));
  if (series.channels > 1) plan.host_bytes += 3 * largest.voxels() * series.channels * pixel_bytes(series.type);
  require_host_memory(plan, job.large, job.inputs[0].string());
  return plan;
}

std::string dry_run(const SeriesJob& job, const Warn& warn) {
  const FrameSeries series = open_series(job, warn);
  Device device(job.device);
  const MemoryPlan plan = plan_series(device, job, series);
  require_host_holds(plan.host_bytes, job.large, job.inputs[0].string());
  return fmt::format("frames: {}\n", series.frames.size()) + plan_text(device.info(), plan);
}

}  // namespace voxflow
