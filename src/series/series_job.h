#pragma once

#include "field/apply.h"
#include "file_jobs/pair_job.h"
#include "io/image/frames.h"
#include "io/points/point_list.h"
#include "report/frame_table.h"
#include "series/time_weights.h"
#include "solver/tracker.h"

namespace voxflow {

/// One of a series' frames, or the mean of all, which lies on the grid of frame 0.
struct FrameChoice {
  int frame = 0;
  bool is_mean = false;

  bool operator==(const FrameChoice&) const = default;
  bool is(int other) const { return !is_mean && frame == other; }
};

/// A whole number, or "mean".
std::optional<FrameChoice> parse_frame_choice(std::string_view text);
/// "frame 3", or "the mean".
std::string name_of(const FrameChoice& choice);

/// A time series from files to a folder. An empty path is not wanted.
struct SeriesJob {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path folder;
  ReadOptions reading{};
  FrameChoice reference{};
  Tracking tracking{};
  bool is_cyclic = false;  ///< The first frame follows the last.
  std::optional<TimeSmoothing> smoothing{};
  std::optional<double> time_step{};  ///< In seconds; overrides the files'.
  std::filesystem::path mask{};
  std::filesystem::path labels{};
  std::filesystem::path points{};
  std::optional<FrameChoice> drawn_on{};  ///< Where the labels and points lie; by default on the reference.
  std::optional<Coordinates> coordinates{};
  std::filesystem::path config{};  ///< Already read; named so that no output replaces it.

  std::string format = "nii";  ///< The ending of the images.
  bool writes_fields = true;
  bool writes_inverses = false;
  ApplyOptions correction{};
  std::filesystem::path report{};      ///< An HTML page.
  std::vector<std::string> command{};  ///< The words that started the job, for the page.

  std::optional<int> frames_at_once{};
  LargeVolumeOptions large{};
  Settings settings{};
  DeviceOptions device{};

  FrameChoice drawn() const { return drawn_on.value_or(reference); }
  bool wants_mean() const { return reference.is_mean || settings.affine_only; }
  Wanted wanted() const { return {.inverse = writes_inverses || !labels.empty()}; }
};

/// With what one setting implies for another. Throws a UsageError for settings that do not go together.
SeriesJob settled(SeriesJob job, bool has_drawings);

/// Throws a UsageError unless the series has the frames that the job names.
void require_named_frames(const SeriesJob& job, const FrameSeries& series);

const Grid& largest_grid(const FrameSeries& series);

/// Holds a few frames at a time, and publishes all outputs or none.
std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer);

/// Checks the headers, and says what the job will need. Writes nothing.
std::string dry_run(const SeriesJob& job, const Warn& warn);

}  // namespace voxflow
