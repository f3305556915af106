#include "series/series_job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "core/image/background.h"
#include "io/files/file_fault.h"
#include "io/files/input_watch.h"
#include "jobs/series_frame.h"
#include "series/series_outputs.h"
#include "series/series_plan.h"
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
    for (const std::filesystem::path& folder : made_) rmdir(folder.c_str());
  }

 private:
  std::vector<std::filesystem::path> made_;  ///< The innermost first.
};

}  // namespace

FrameSeries open_series(const SeriesJob& job, const Warn& warn) {
  // One note, on the reference, stands for all frames.
  ReadOptions reading = job.reading;
  reading.note = {};
  FrameSeries series = open_frames(job.inputs, reading, job.folder, warn);
  if (job.reference >= std::ssize(series.frames)) {
    throw UsageError(fmt::format("{} is {}, but the frames are 0 to {}", setting("reference"), job.reference,
                                 series.frames.size() - 1));
  }
  SeriesFiles(job, series).require_room();
  return series;
}

Wanted wanted_of_frames(const SeriesJob& job) { return {.inverse = job.writes_inverses || !job.labels.empty()}; }

std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer) {
  const Warn warn = observer.warn ? observer.warn : [](const std::string&) {};
  const InputWatch frame_files(job.inputs, InputWatch::By::Checksums);
  const FrameSeries series = open_series(job, warn);
  const int count = static_cast<int>(series.frames.size());
  Device device(job.device);
  if (job.large.max_host_memory) plan_series(device, job, series);
  const SeriesFolder folder(job.folder);
  SeriesOutputs outputs(job, series, warn);
  Volume volume = series.frames[job.reference].read();
  if (volume.padding && job.reading.note) {
    job.reading.note(fmt::format("{}, frame {}: {}", series.frames[job.reference].name, job.reference,
                                 padding_note(padded_voxels(volume), *volume.padding)));
  }
  Pair reference{volume, {}};
  if (!job.mask.empty()) reference.fixed_mask = read_volume(job.mask, {.spacing = job.reading.spacing}, warn);
  outputs.release_inputs();

  self_test(device, job.settings.options().precision);
  Tracker tracker(device, std::move(reference), job.settings, job.tracking, wanted_of_frames(job));
  std::vector<FrameRow> rows(count);
  int done = 0;
  for (const int frame : outward_order(count, job.reference)) {
    const Warn warn_of_frame = [&](const std::string& warning) { warn(fmt::format("frame {}: {}", frame, warning)); };
    if (frame != job.reference) volume = series.frames[frame].read();
    const std::string name = fmt::format("{}, frame {}", series.frames[frame].name, frame);
    auto [result, row] = track_frame(tracker, frame - job.reference, {volume, name}, job.mask, warn_of_frame);
    outputs.write_corrected(device, frame, std::exchange(volume, {}), result.field);
    row.source = series.frames[frame].name;
    if (row.grade == Grade::Failed) warn(fmt::format("frame {} likely failed. {}", frame, row.messages[0]));
    row.labels = outputs.write_carried(device, frame, result, warn);
    rows[frame] = std::move(row);
    outputs.write_fields(device, frame, std::move(result));
    if (observer.progress) observer.progress(static_cast<double>(++done) / count);
  }
  frame_files.check();
  outputs.commit(rows, warn);
  return rows;
}

}  // namespace voxflow
