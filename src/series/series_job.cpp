#include "series/series_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/text/text.h"
#include "file_jobs/job_plan.h"
#include "io/files/file_fault.h"
#include "io/files/input_watch.h"
#include "io/image/dicom/dicom_phases.h"
#include "io/image/write.h"
#include "os/memory_limits.h"
#include "series/series_outputs.h"
#include "solver/memory/memory_plan.h"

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

MemoryPlan plan_frame(Device& device, const SeriesJob& job, const FrameSeries& series) {
  const Grid& reference = series.frames[job.reference.frame].grid;
  const Grid& largest = largest_grid(series);
  JobShape shape{job.tracking.frame_to_frame ? largest : reference, largest};
  if (!job.mask.empty()) shape.masks.push_back(read_grid(job.mask, {.spacing = job.reading.spacing}, {}));
  for (int channel = 1; channel < series.compared_channels; ++channel)
    shape.further_volumes.insert(shape.further_volumes.end(), {shape.fixed, shape.moving});
  const Options options = job.settings.options();
  const bool has_starts = !job.tracking.independent && options.align == Align::None;
  const bool is_joint = needs_all_motions(job) && !job.settings.affine_only;
  if (has_starts || is_joint || job.tracking.frame_to_frame) shape.start_field = shape.fixed;
  require_room_for_job(device, shape, options, job.wanted());
  MemoryPlan plan = plan_memory(device, shape, options, job.wanted());
  // The frame and its correction; a second attempt's fields; the labels, twice; the last frame and the chain to it.
  plan.host_bytes += largest.voxels() * (12 + (has_starts ? 24 : 0) + (job.labels.empty() ? 0 : 20) +
                                         (job.tracking.frame_to_frame ? 32 : 0));
  // A blend of fields, one of its parts, and the way back; the mean, its weights, and the mean without one frame.
  plan.host_bytes += reference.voxels() * ((is_joint ? 36 : 0) + (job.wants_mean() ? 24 * series.channels : 0));
  if (series.channels > 1) plan.host_bytes += 3 * largest.voxels() * series.channels * pixel_bytes(series.type);
  return plan;
}

int frames_at_once(Device& device, const SeriesJob& job, const FrameSeries& series) {
  // Larger frames fill a GPU on their own.
  constexpr std::size_t most_small_voxels = 1 << 21;
  const bool is_small = largest_grid(series).voxels() <= most_small_voxels;
  const std::size_t wish = job.frames_at_once.value_or(device.info().is_gpu && is_small ? 4 : 1);
  if (wish == 1) return 1;
  const MemoryPlan plan = plan_frame(device, job, series);
  // Twice the plan leaves room for what is made of a frame's result.
  std::size_t fitting = std::min({wish, series.frames.size(), device.memory_limit() / (2 * plan.whole_device_bytes)});
  while (fitting > 1 && plan.host_bytes_of(fitting) > job.large.max_host_memory.value_or(memory_to_plan_with()))
    --fitting;
  return std::max(static_cast<int>(fitting), 1);
}

/// Calls the observer on one thread at a time. Its `warn` is never empty.
Observer taking_turns(const Observer& observer, std::mutex& mutex) {
  const auto in_turn = [&mutex](const auto& call) {
    return [&mutex, &call](const auto& news) {
      const std::scoped_lock lock(mutex);
      if (call) call(news);
    };
  };
  return {in_turn(observer.warn), in_turn(observer.progress)};
}

/// Reads the headers, and checks that there are such frames as the job names and that no file is in the way.
FrameSeries open_series(const SeriesJob& job, const Warn& warn) {
  // One note, on the reference, stands for all frames.
  ReadOptions reading = job.reading;
  reading.note = {};
  // A frame may be read several times.
  FrameSeries series = open_frames(job.inputs, reading, job.folder, warning_once(warn));
  require_named_frames(job, series);
  const SeriesFiles files(job, series);
  files.require_room();
  const Grid& grid = series.frames[job.reference.frame].grid;
  check_image_fits(files.image_path("corrected"), {.grid = grid,
                                                   .type = job.correction.type.value_or(series.type),
                                                   .frames = static_cast<int>(series.frames.size()),
                                                   .channels = series.channels,
                                                   .quantity = Quantity::scalars});
  if (job.wants_mean())
    check_image_fits(files.image_path("mean"),
                     {.grid = grid, .channels = series.channels, .quantity = Quantity::scalars});
  if (job.writes_fields) check_field_fits(files.field_path("field", job.reference.frame), grid, job.large);
  for (int frame = 0; job.writes_inverses && frame < std::ssize(series.frames); ++frame)
    check_field_fits(files.field_path("inverse", frame), series.frames[frame].grid, job.large);
  return series;
}

/// For its largest frame. Throws as plan_job() does.
MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series) {
  MemoryPlan plan = plan_frame(device, job, series);
  require_host_memory(plan, job.large, job.inputs[0].string());
  const int at_once = frames_at_once(device, job, series);
  plan.device_bytes *= at_once;
  plan.host_bytes = plan.host_bytes_of(at_once);
  return plan;
}

}  // namespace

std::optional<FrameChoice> parse_frame_choice(std::string_view text) {
  if (text == "mean") return FrameChoice{.is_mean = true};
  const std::optional<int> frame = parse_number<int>(text);
  return frame ? std::optional(FrameChoice{*frame}) : std::nullopt;
}

std::string name_of(const FrameChoice& choice) {
  return choice.is_mean ? "the mean" : fmt::format("frame {}", choice.frame);
}

SeriesJob settled(SeriesJob job, bool has_drawings) {
  const std::string drawn_on = setting("drawn_on");
  const std::string mean = setting("reference", "mean");
  if (job.drawn_on && !has_drawings)
    throw UsageError(fmt::format("{} needs {} or {}", drawn_on, setting("labels"), setting("points")));
  if (job.reference.is_mean && has_drawings && !job.drawn_on) {
    throw UsageError(fmt::format("with {}, add {} to say where the labels or points lie: a frame's number, or mean",
                                 mean, drawn_on));
  }
  if (job.drawn().is_mean && !job.reference.is_mean)
    throw UsageError(fmt::format("{} needs {}", setting("drawn_on", "mean"), mean));
  if (job.is_cyclic && !job.smoothing) job.smoothing.emplace();
  if (!job.settings.affine_only) return job;
  if (job.tracking.frame_to_frame) {
    throw UsageError(fmt::format("{} aligns each frame to the reference itself; leave out {}", setting("affine_only"),
                                 setting("frame_to_frame")));
  }
  if (!job.settings.given.contains("align")) job.settings.set("align", "rigid");
  return job;
}

void require_named_frames(const SeriesJob& job, const FrameSeries& series) {
  for (const auto& [name, frame] : {std::pair{"reference", job.reference.frame}, {"drawn_on", job.drawn().frame}}) {
    if (frame >= 0 && frame < std::ssize(series.frames)) continue;
    throw UsageError(
        fmt::format("{} is {}, but the frames are 0 to {}", setting(name), frame, series.frames.size() - 1));
  }
}

const Grid& largest_grid(const FrameSeries& series) {
  return std::ranges::max_element(series.frames, {}, [](const FrameSource& frame) { return frame.grid.voxels(); })
      ->grid;
}

std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer) {
  std::mutex in_observer;
  const Observer shared = taking_turns(observer, in_observer);
  const Warn& warn = shared.warn;
  const InputWatch frame_files(job.inputs, InputWatch::By::Checksums);
  const FrameSeries series = open_series(job, warn);
  const SeriesFolder folder(job.folder);
  series.read_ahead();
  Device device(job.device);
  if (job.large.max_host_memory) plan_series(device, job, series);
  SeriesOutputs outputs(job, series, warn);
  SeriesExtras extras;
  if (!job.labels.empty()) extras.labels = outputs.labels();
  if (!job.mask.empty()) extras.mask = read_volume(job.mask, {.spacing = job.reading.spacing}, warn);
  outputs.release_inputs();
  std::visit([&](const auto& test) { self_test(device, test); }, series_test(job));
  const auto write = [&](Device& own, FrameResult result) { outputs.write(own, std::move(result), warn); };
  SeriesResult result = track_series(device, job, series, extras, shared, write, frames_at_once(device, job, series));
  frame_files.check();
  outputs.commit(result, warn);
  return std::move(result.rows);
}

std::string dry_run(const SeriesJob& job, const Warn& warn) {
  const FrameSeries series = open_series(job, warn);
  if (!job.report.empty()) {
    // It may lie in the folder that the run would make.
    const SeriesFolder folder(job.folder);
    const Outputs writable({job.report}, {});
  }
  Device device(job.device);
  const MemoryPlan plan = plan_series(device, job, series);
  require_host_holds(plan.host_bytes, job.large, job.inputs[0].string());
  return fmt::format("frames: {}\n", series.frames.size()) + plan_text(device.info(), plan);
}

}  // namespace voxflow
