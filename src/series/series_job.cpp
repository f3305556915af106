#include "series/series_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "core/image/background.h"
#include "core/parallel.h"
#include "file_jobs/job_plan.h"
#include "io/files/file_fault.h"
#include "io/files/input_watch.h"
#include "io/image/write.h"
#include "jobs/series_frame.h"
#include "os/memory_limits.h"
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

const Grid& largest_grid(const FrameSeries& series) {
  return std::ranges::max_element(series.frames, {}, [](const FrameSource& frame) { return frame.grid.voxels(); })
      ->grid;
}

MemoryPlan plan_frame(Device& device, const SeriesJob& job, const FrameSeries& series) {
  const Grid& reference = series.frames[job.reference].grid;
  const Grid& largest = largest_grid(series);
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

/// Hands out the frames in outward order, to threads that each have a device. A frame that needs the result of the one
/// before has the turn until it is tracked, so that only the keeping of results overlaps.
class SeriesTracking {
 public:
  SeriesTracking(Tracker tracker, ChannelVolumes reference, const SeriesJob& job, const FrameSeries& series,
                 const Observer& observer, const KeepFrame& keep)
      : tracker_(std::move(tracker)),
        reference_(std::move(reference)),
        job_(job),
        series_(series),
        observer_(observer),
        keep_(keep),
        order_(outward_order(static_cast<int>(series.frames.size()), job.reference)),
        rows_(order_.size()) {}

  /// False if none was left, or one has failed.
  bool do_next_frame(Device& device) {
    std::unique_lock turn(turn_);
    const std::size_t place = next_++;
    if (place >= order_.size()) return false;
    try {
      do_frame(device, order_[place], turn);
    } catch (...) {
      next_ = order_.size();
      throw;
    }
    const std::scoped_lock lock(counting_);
    if (observer_.progress) observer_.progress(++done_ / static_cast<double>(order_.size()));
    return true;
  }

  std::vector<FrameRow> take_rows() { return std::move(rows_); }

 private:
  void do_frame(Device& device, int frame, std::unique_lock<std::mutex>& turn) {
    const FrameSource& source = series_.frames[frame];
    ChannelVolumes volume = frame == job_.reference ? std::exchange(reference_, {}) : source.read();
    std::optional<Tracker> own;
    if (tracker_.are_frames_apart()) own = tracker_;
    Tracker& tracker = own ? *own : tracker_;
    if (own) turn.unlock();
    tracker.move_to(device);
    const Warn warn = [&](const std::string& warning) { observer_.warn(fmt::format("frame {}: {}", frame, warning)); };
    const std::string name = fmt::format("{}, frame {}", source.name, frame);
    auto [result, row] = track_frame(tracker, frame - job_.reference, {volume, name}, job_.mask, warn);
    if (!own) turn.unlock();

    Image image = volume.whole.value_or(volume);
    volume = {};
    row.source = source.name;
    row.displacements = displacements_in(result.field);
    if (row.grade == Grade::Failed) observer_.warn(fmt::format("frame {} likely failed. {}", frame, row.messages[0]));
    row.labels = keep_(device, frame, std::move(image), std::move(result));
    rows_[frame] = std::move(row);
  }

  Tracker tracker_;
  ChannelVolumes reference_;
  const SeriesJob& job_;
  const FrameSeries& series_;
  const Observer& observer_;
  const KeepFrame& keep_;
  std::vector<int> order_;
  std::vector<FrameRow> rows_;
  std::mutex turn_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex counting_;
  double done_ = 0;
};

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
                                   std::optional<Volume> mask, const Observer& observer, const KeepFrame& keep,
                                   int at_once) {
  ChannelVolumes volume = series.frames[job.reference].read();
  if (volume.padding && job.reading.note) {
    job.reading.note(fmt::format("{}, frame {}: {}", series.frames[job.reference].name, job.reference,
                                 padding_note(padded_voxels(volume), *volume.padding)));
  }
  Pair reference{volume, {}};
  for (const Volume& channel : volume.further) reference.further_channels.push_back({channel, {}});
  reference.fixed_mask = std::move(mask);
  SeriesTracking tracking({device, std::move(reference), job.settings, job.tracking, wanted_of_frames(job)},
                          std::move(volume), job, series, observer, keep);
  // The reference, a frame without a start and one with a start build the kernels for all devices.
  constexpr int first_frames = 3;
  for (int frame = 0; frame < first_frames; ++frame) tracking.do_next_frame(device);
  std::vector<std::unique_ptr<Device>> siblings(at_once - 1);
  for (auto& sibling : siblings) sibling = device.sibling();
  parallel_for(at_once, [&](std::size_t thread) {
    while (tracking.do_next_frame(thread == 0 ? device : *siblings[thread - 1])) {
    }
  });
  return tracking.take_rows();
}

std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer) {
  std::mutex in_observer;
  const Observer shared = taking_turns(observer, in_observer);
  const Warn& warn = shared.warn;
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
  const auto write = [&](Device& own, int frame, Image image, Registration result) {
    outputs.write_corrected(own, frame, std::exchange(image, {}), result.field);
    std::vector<LabelVolume> volumes = outputs.write_carried(own, frame, result, warn);
    outputs.write_fields(own, frame, std::move(result));
    return volumes;
  };
  std::vector<FrameRow> rows =
      track_series(device, job, series, std::move(mask), shared, write, frames_at_once(device, job, series));
  frame_files.check();
  outputs.commit(rows, warn);
  return rows;
}

MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series) {
  MemoryPlan plan = plan_frame(device, job, series);
  require_host_memory(plan, job.large, job.inputs[0].string());
  const int at_once = frames_at_once(device, job, series);
  plan.device_bytes *= at_once;
  plan.host_bytes = plan.host_bytes_of(at_once);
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
