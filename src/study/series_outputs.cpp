#include "study/series_outputs.h"

#include <fmt/core.h>

#include <regex>
#include <set>

#include "core/overlap.h"
#include "field/coarsen.h"
#include "field/label_map.h"
#include "field/points.h"
#include "io/formats.h"
#include "io/write.h"
#include "solver/levels.h"

namespace voxflow {

std::filesystem::path SeriesOutputs::image_path(const char* name, std::optional<int> frame) const {
  return job_.folder / fmt::format("{}{}.{}", name, frame ? fmt::format("_{:04}", *frame) : "", job_.format);
}

std::filesystem::path SeriesOutputs::points_path(int frame) const {
  const std::string ending = extension_of(job_.points);
  return job_.folder / fmt::format("points_{:04}{}", frame, ending == ".json" ? ".mrk.json" : ending);
}

std::vector<std::filesystem::path> SeriesOutputs::output_paths() const {
  std::vector<std::filesystem::path> outputs{image_path("corrected"), job_.folder / "frames.csv"};
  if (!job_.labels.empty() && job_.inputs.size() == 1) outputs.push_back(image_path("labels"));
  for (int frame = 0; frame < std::ssize(series_.frames); ++frame) {
    if (job_.writes_fields) outputs.push_back(image_path("field", frame));
    if (job_.writes_inverses) outputs.push_back(image_path("inverse", frame));
    if (!job_.labels.empty() && job_.inputs.size() > 1) outputs.push_back(image_path("labels", frame));
    if (!job_.points.empty()) outputs.push_back(points_path(frame));
  }
  return outputs;
}

std::vector<std::filesystem::path> SeriesOutputs::input_paths() const {
  std::vector<std::filesystem::path> inputs = job_.inputs;
  inputs.insert(inputs.end(), {job_.mask, job_.labels, job_.points, job_.config, job_.device.tuning_file});
  std::erase(inputs, std::filesystem::path());
  return inputs;
}

// They stay, as only the user knows whether they are still wanted.
void SeriesOutputs::warn_of_leftovers(const Warn& warn) const {
  const std::regex of_a_series(
      R"((corrected|labels|(field|inverse|labels)_\d{4,})\.(nii|nii\.gz|mha|nrrd)|points_\d{4,}\..*)");
  std::set<std::filesystem::path> left;
  std::error_code unknown;
  for (const auto& entry : std::filesystem::directory_iterator(job_.folder, unknown)) {
    if (std::regex_match(entry.path().filename().string(), of_a_series)) left.insert(entry.path());
  }
  for (const std::filesystem::path& output : output_paths()) left.erase(output);
  for (const std::filesystem::path& input : input_paths())
    std::erase_if(left, [&](const std::filesystem::path& file) { return equivalent(file, input, unknown); });
  if (left.empty()) return;
  warn(
      fmt::format("{} file(s) of an earlier series, such as {}, will not be replaced and do not belong to this one; "
                  "remove them, or choose another folder",
                  left.size(), left.begin()->string()));
}

ImageLayout SeriesOutputs::layout_of(PixelType type) const {
  return {.grid = series_.frames[job_.reference].grid,
          .type = type,
          .frames = static_cast<int>(series_.frames.size()),
          .time_step = time_step_.value_or(1)};
}

SeriesOutputs::SeriesOutputs(const SeriesJob& job, const FrameSeries& series, const Warn& warn)
    : job_(job),
      series_(series),
      time_step_(job.time_step ? job.time_step : series.time_step),
      outputs_(output_paths(), input_paths()),
      corrected_(outputs_, image_path("corrected"), layout_of(job.correction.type.value_or(series.type))) {
  const Grid& grid = series.frames[job.reference].grid;
  if (!job.labels.empty()) {
    labels_ = read_image(job.labels, {.spacing = job.reading.spacing}, warn);
    // Refuses what is no label map.
    to_label_map(*labels_, job.labels);
    if (!overlap(grid, labels_->grid, {})) throw DataError(job.labels, "lies outside the reference frame");
    if (job.inputs.size() == 1) carried_labels_.emplace(outputs_, image_path("labels"), layout_of(labels_->type));
  }
  if (!job.points.empty()) points_ = read_point_list(job.points, {job.coordinates, grid}, warn);
  warn_of_leftovers(warn);
}

void SeriesOutputs::write_corrected(Device& device, int frame, const Image& image, const Field& field) {
  if (frame == job_.reference) return corrected_.write(frame, image.volume());
  ApplyOptions options = job_.correction;
  options.type = options.type.value_or(series_.type);
  corrected_.write(frame, apply_chain(device, {field}, image, field.grid, options).image.volume());
}

std::vector<LabelVolume> SeriesOutputs::write_labels(Device& device, int frame, const Image& labels,
                                                     const Field& inverse) {
  const Image carried = apply_chain(device, {inverse}, labels, inverse.grid, {Interpolation::Label}).image;
  if (carried_labels_) {
    carried_labels_->write(frame, carried.volume());
  } else {
    write_image(outputs_, image_path("labels", frame), carried);
  }
  const LabelMap map = to_label_map(carried, job_.labels);
  const std::vector<std::size_t> counts = voxels_by_label(map);
  const double voxel_millilitres = std::abs(determinant(map.grid.index_to_world().linear)) / 1000;
  std::vector<LabelVolume> volumes;
  for (std::size_t place = 1; place < counts.size(); ++place)
    volumes.push_back({map.ids[place], voxel_millilitres * static_cast<double>(counts[place])});
  return volumes;
}

void SeriesOutputs::write_fields(Device& device, int frame, Registration result) {
  const auto write = [&](const char* name, Field field) {
    if (job_.large.field_spacing) {
      const Grid grid = coarsened(field.grid, *job_.large.field_spacing);
      field = coarsened_field(device, std::move(field), grid, job_.options.allow_folds);
    }
    write_field(outputs_, image_path(name, frame), field);
  };
  if (job_.writes_fields) write("field", std::move(result.field));
  if (job_.writes_inverses && result.inverse) write("inverse", std::move(*result.inverse));
}

std::vector<LabelVolume> SeriesOutputs::write_carried(Device& device, int frame, const Registration& result,
                                                      const Warn& warn) {
  if (points_) {
    // The same points lie outside the reference in every frame.
    const Warn warn_once = [&](const std::string& warning) {
      if (frame == job_.reference) warn(job_.points.string() + ": " + warning);
    };
    PointList moved = *points_;
    try {
      moved.points = points_to_moving(result.field, moved.points, warn_once);
    } catch (const DataError& error) {
      throw DataError(job_.points, error.what());
    }
    write_point_list(outputs_, points_path(frame), moved, {.grid = series_.frames[frame].grid}, warn_once);
  }
  return labels_ && result.inverse ? write_labels(device, frame, *labels_, *result.inverse)
                                   : std::vector<LabelVolume>();
}

void SeriesOutputs::commit(const std::vector<FrameRow>& rows) {
  corrected_.finish();
  if (carried_labels_) carried_labels_->finish();
  write_text(outputs_, job_.folder / "frames.csv", frame_table(rows, time_step_));
  outputs_.commit();
}

}  // namespace voxflow
