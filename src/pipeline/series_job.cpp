#include "pipeline/series_job.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "io/file_fault.h"
#include "pipeline/series_outputs.h"
#include "solver/image_pyramid.h"
#include "solver/option_table.h"
#include "solver/warm_up.h"

namespace voxflow {
namespace {

/// Makes the folder if it is missing, and removes it again if nothing was published in it.
class SeriesFolder {
 public:
  explicit SeriesFolder(std::filesystem::path path) : path_(std::move(path)) {
    is_new_ = naming_file(path_, [&] { return create_directories(path_); });
  }
  SeriesFolder(const SeriesFolder&) = delete;
  SeriesFolder& operator=(const SeriesFolder&) = delete;
  ~SeriesFolder() {
    std::error_code not_empty;
    if (is_new_) remove(path_, not_empty);
  }

 private:
  std::filesystem::path path_;
  bool is_new_ = false;
};

Displacements displacements_in(const Field& field) {
  const auto& [x, y, z] = field.components;
  Displacements lengths;
  for (std::size_t voxel = 0; voxel < x.size(); ++voxel) {
    const double length = std::sqrt(x[voxel] * x[voxel] + y[voxel] * y[voxel] + z[voxel] * z[voxel]);
    lengths = {lengths.mean + length / static_cast<double>(x.size()), std::max(lengths.greatest, length)};
  }
  return lengths;
}

/// The reference, the frames after it, and then those before it, backwards.
std::vector<int> outward_order(int count, int reference) {
  std::vector<int> order(count);
  for (int step = 0; step < count; ++step) order[step] = reference + step < count ? reference + step : count - 1 - step;
  return order;
}

template <typename Work>
Registration naming_frame(const SeriesJob& job, const FrameSeries& series, int frame, Work work) {
  const auto place = fmt::format("{}, frame {}", series.frames[frame].name, frame);
  try {
    return work();
  } catch (const UnusableVolume& error) {
    const bool is_masked = error.role == Role::Fixed && !job.mask.empty();
    throw DataError(fmt::format("{}: {}{}", place, error.what(), is_masked ? ", " + job.mask.string() : ""));
  } catch (const DataError& error) {
    throw DataError(fmt::format("{}: {}", place, error.what()));
  }
}

}  // namespace

std::vector<FrameRow> run_series(const SeriesJob& job, const Observer& observer) {
  const Warn warn = observer.warn ? observer.warn : [](const std::string&) {};
  const FrameSeries series = open_frames(job.inputs, job.reading, job.folder, warn);
  const int count = static_cast<int>(series.frames.size());
  if (job.reference >= count)
    throw UsageError(fmt::format("--reference is {}, but the frames are 0 to {}", job.reference, count - 1));
  const SeriesFolder folder(job.folder);
  SeriesOutputs outputs(job, series, warn);
  Volume volume = series.frames[job.reference].read();
  Pair reference{volume, {}};
  if (!job.mask.empty()) reference.fixed_mask = read_volume(job.mask, {.spacing = job.reading.spacing}, warn);

  Device device(job.device);
  self_test(device, job.options.precision);
  Tracker tracker(device, std::move(reference), job.options, job.tracking, {.inverse = outputs.need_inverses()});
  std::vector<FrameRow> rows(count);
  int done = 0;
  for (const int frame : outward_order(count, job.reference)) {
    FrameRow& row = rows[frame];
    const Warn warn_of_frame = [&](const std::string& warning) {
      row.warnings.push_back(warning);
      warn(fmt::format("frame {}: {}", frame, warning));
    };
    if (frame != job.reference) volume = series.frames[frame].read();
    if (frame == job.reference - 1) tracker.turn_back();
    const Registration result = naming_frame(job, series, frame, [&] {
      return frame == job.reference ? tracker.stay() : tracker.follow(volume, warn_of_frame);
    });
    outputs.write_corrected(device, frame, as_image(std::exchange(volume, {})), result.field);
    row.labels = outputs.write_motion(device, frame, result, warn);
    row.source = series.frames[frame].name;
    row.summary = result.summary;
    row.displacements = displacements_in(result.field);
    row.grade = judge_run({{}, {}, option_values(job.options), result.summary, row.warnings, {}}).grade;
    if (observer.progress) observer.progress(static_cast<double>(++done) / count);
  }
  outputs.commit(rows);
  return rows;
}

}  // namespace voxflow
