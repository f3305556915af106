#include "series/series_outputs.h"

#include <fmt/core.h>

#include "core/geometry/overlap.h"
#include "field/coarsen.h"
#include "field/measure/label_map.h"
#include "field/points.h"
#include "io/image/write.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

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
      files_(job, series),
      outputs_(files_.checked_outputs()),
      corrected_(outputs_, files_.image_path("corrected"), layout_of(job.correction.type.value_or(series.type))) {
  const Grid& grid = series.frames[job.reference].grid;
  if (!job.labels.empty()) {
    labels_ = read_image(job.labels, {.spacing = job.reading.spacing}, warn);
    // Refuses what is no label map.
    to_label_map(*labels_, job.labels);
    if (!overlap(grid, labels_->grid, {})) throw DataError(job.labels, "lies outside the reference frame");
    if (job.inputs.size() == 1)
      carried_labels_.emplace(outputs_, files_.image_path("labels"), layout_of(labels_->type));
  }
  if (!job.points.empty()) points_ = read_point_list(job.points, {job.coordinates, grid}, warn);
  files_.warn_of_leftovers(warn);
}

void SeriesOutputs::write_corrected(Device& device, int frame, const Image& image, const Field& field) {
  const bool is_reference = frame == job_.reference;
  if (is_reference && !image.padding) {
    clipped_ += corrected_.write(frame, image.volume());
    return;
  }
  // The reference's padding is filled like that of the other frames, and its other voxels are copied.
  const ApplyOptions options{is_reference ? Interpolation::Nearest : job_.correction.interpolation,
                             job_.correction.type.value_or(series_.type), job_.correction.fill};
  const Applied applied = apply_chain(device, is_reference ? Chain() : Chain{field}, image, field.grid, options);
  clipped_ += applied.clipped + corrected_.write(frame, applied.image.volume());
}

std::vector<LabelVolume> SeriesOutputs::write_labels(Device& device, int frame, const Image& labels,
                                                     const Field& inverse) {
  const Image carried = apply_chain(device, {inverse}, labels, inverse.grid, {Interpolation::Label}).image;
  if (carried_labels_) {
    carried_labels_->write(frame, carried.volume());
  } else {
    write_image(outputs_, files_.image_path("labels", frame), carried);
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
  const auto write = [&](const char* name, Field field, const Affine& alignment) {
    if (job_.large.field_spacing) {
      const Grid grid = coarsened(field.grid, *job_.large.field_spacing);
      field = coarsened_field(device, field, grid, job_.options.allow_folds);
    }
    write_aligned_field(outputs_, files_.image_path(name, frame), field, alignment);
  };
  if (job_.writes_fields) write("field", std::move(result.field), result.summary.alignment);
  if (job_.writes_inverses && result.inverse)
    write("inverse", std::move(*result.inverse), inverse(result.summary.alignment));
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
    write_point_list(outputs_, files_.points_path(frame), moved, {.grid = series_.frames[frame].grid}, warn_once);
  }
  return labels_ && result.inverse ? write_labels(device, frame, *labels_, *result.inverse)
                                   : std::vector<LabelVolume>();
}

void SeriesOutputs::commit(const std::vector<FrameRow>& rows, const Warn& warn) {
  corrected_.finish();
  if (carried_labels_) carried_labels_->finish();
  write_text(outputs_, files_.table_path(), frame_table(rows, time_step_));
  files_.publish(outputs_, warn);
  // A spline overshoots the input's own range as a matter of course.
  if (const PixelType type = job_.correction.type.value_or(series_.type); clipped_ > 0 && type != series_.type) {
    warn(fmt::format("{}: {} value(s) do not fit {}; they are clipped or rounded",
                     files_.image_path("corrected").string(), clipped_, name_of(type)));
  }
}

}  // namespace voxflow
