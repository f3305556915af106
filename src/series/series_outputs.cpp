#include "series/series_outputs.h"

#include "field/compose.h"
#include "io/image/write.h"
#include "jobs/apply.h"
#include "jobs/series_frame.h"
#include "jobs/transforms.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

ImageLayout SeriesOutputs::layout_of(PixelType type, int channels) const {
  return {.grid = series_.frames[job_.reference].grid,
          .type = type,
          .frames = static_cast<int>(series_.frames.size()),
          .channels = channels,
          .interleaved = series_.is_colour,
          .time_step = time_step_.value_or(1),
          .quantity = channels > 1 ? Quantity::scalars : Quantity::unstated};
}

SeriesOutputs::SeriesOutputs(const SeriesJob& job, const FrameSeries& series, const Warn& warn)
    : job_(job),
      series_(series),
      time_step_(job.time_step ? job.time_step : series.time_step),
      files_(job, series),
      outputs_(files_.checked_outputs()),
      corrected_(outputs_, files_.image_path("corrected"),
                 layout_of(job.correction.type.value_or(series.type), series.channels)) {
  const Grid& grid = series.frames[job.reference].grid;
  if (!job.labels.empty()) {
    labels_ = read_image(job.labels, {.spacing = job.reading.spacing}, warn);
    check_series_labels({*labels_, job.labels}, grid);
    if (job.inputs.size() == 1)
      carried_labels_.emplace(outputs_, files_.image_path("labels"), layout_of(labels_->type, 1));
  }
  if (!job.points.empty())
    points_ = read_point_list(job.points, {job.coordinates, series.frames[job.reference].stored_grid}, warn);
  files_.warn_of_leftovers(warn);
}

void SeriesOutputs::write_corrected(Device& device, int frame, const Image& image, const Field& field) {
  ApplyOptions options = job_.correction;
  options.type = options.type.value_or(series_.type);
  const Applied applied = corrected_frame(device, image, frame == job_.reference, field, options);
  const std::scoped_lock lock(in_shared_files_);
  clipped_ += applied.clipped + corrected_.write(frame, applied.image);
}

std::vector<LabelVolume> SeriesOutputs::write_labels(Device& device, int frame, const Image& labels,
                                                     const Field& inverse) {
  const auto [carried, volumes] = carried_labels(device, {labels, job_.labels}, inverse);
  if (carried_labels_) {
    const std::scoped_lock lock(in_shared_files_);
    carried_labels_->write(frame, carried);
  } else {
    write_image(outputs_, files_.image_path("labels", frame), carried);
  }
  return volumes;
}

void SeriesOutputs::write_fields(Device& device, int frame, Registration result) {
  const auto write = [&](const char* name, Field field, const Affine& alignment) {
    if (job_.large.field_spacing) {
      const Grid grid = coarsened(field.grid, *job_.large.field_spacing);
      field = coarsened_field(device, field, grid, result.options.allow_folds);
    }
    write_aligned_field(outputs_, files_.field_path(name, frame), field, alignment);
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
      if (frame == job_.reference) warn(warning);
    };
    PointList moved = *points_;
    moved.points = move_points({result.field}, {moved.points, job_.points}, true, warn_once);
    write_point_list(outputs_, files_.points_path(frame), moved, {.grid = series_.frames[frame].stored_grid},
                     warn_once);
  }
  return labels_ && result.inverse ? write_labels(device, frame, *labels_, *result.inverse)
                                   : std::vector<LabelVolume>();
}

void SeriesOutputs::commit(const std::vector<FrameRow>& rows, const Warn& warn) {
  corrected_.finish();
  if (carried_labels_) carried_labels_->finish();
  write_text(outputs_, files_.table_path(), format_table(frame_table(rows, time_step_), TableFormat::Csv));
  files_.publish(outputs_, warn);
  // A spline overshoots the input's own range as a matter of course.
  if (const PixelType type = job_.correction.type.value_or(series_.type); clipped_ > 0 && type != series_.type)
    warn(clipping_warning(files_.image_path("corrected"), clipped_, type));
}

}  // namespace voxflow
