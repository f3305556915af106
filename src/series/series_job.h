#pragma once

#include "field/apply.h"
#include "file_jobs/pair_job.h"
#include "io/image/frames.h"
#include "io/points/point_list.h"
#include "report/frame_table.h"
#include "solver/memory/memory_plan.h"
#include "solver/tracker.h"

namespace voxflow {

/// A time series from files to a folder. An empty path is not wanted.
struct SeriesJob {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path folder;
  ReadOptions reading{};
  int reference = 0;
  Tracking tracking{};
  std::optional<double> time_step{};  ///< In seconds; overrides the files'.
  std::filesystem::path mask{};
  std::filesystem::path labels{};
  std::filesystem::path points{};
  std::optional<Coordinates> coordinates{};
  std::filesystem::path config{};  ///< Already read; named so that no output replaces it.

  std::string format = "nii";  ///< The ending of the images.
  bool writes_fields = true;
  bool writes_inverses = false;
  ApplyOptions correction{};

  std::optional<int> frames_at_once{};
  LargeVolumeOptions large{};
  Settings settings{};
  DeviceOptions device{};
};

void require_reference_frame(const SeriesJob& job, const FrameSeries& series);

/// Reads the headers, and checks that there is such a reference frame and that no file is in the way.
FrameSeries open_series(const SeriesJob& job, const Warn& warn);

Wanted wanted_of_frames(const SeriesJob& job);

/// Takes a device that it may use, a frame's number, its image and its result. Returns the volumes of the labels in it.
using KeepFrame = std::function<std::vector<LabelVolume>(Device&, int, Image, Registration)>;

/// Registers the frames on a device that has passed its self-test, and writes nothing. The observer must take warnings.
/// With several frames `at_once`, it and `keep` are called on as many threads. The results do not depend on that.
std::vector<FrameRow> track_series(Device& device, const SeriesJob& job, const FrameSeries& series,
                                   std::optional<Volume> mask, const Observer& observer, const KeepFrame& keep,
                                   int at_once = 1);

/// Holds a few frames at a time, and publishes all outputs or none.
std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer);

/// For its largest frame. Throws as plan_job() does.
MemoryPlan plan_series(Device& device, const SeriesJob& job, const FrameSeries& series);

/// Checks the headers, and says what the job will need. Writes nothing.
std::string dry_run(const SeriesJob& job, const Warn& warn);

}  // namespace voxflow
