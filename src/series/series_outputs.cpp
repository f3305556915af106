#include "series/series_outputs.h"

#include <utility>

#include "field/compose.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "jobs/apply.h"
#include "jobs/transforms.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

ImageLayout SeriesOutputs::layout_of(PixelType type, int channels) const {
  return {.grid = series_.frames[job_.reference.frame].grid,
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
  const FrameSource& drawn = series.frames[job.drawn().frame];
  if (!job.labels.empty()) {
    labels_ = {read_image(job.labels, {.spacing = job.reading.spacing}, warn), job.labels};
    if (job.inputs.size() == 1)
      carried_labels_.emplace(outputs_, files_.image_path("labels"), layout_of(labels_->type, 1));
  }
  if (!job.points.empty()) points_ = read_point_list(job.points, {job.coordinates, drawn.stored_grid}, warn);
  files_.warn_of_leftovers(warn);
}

void SeriesOutputs::write(Device& device, FrameResult result, const Warn& warn) {
  const int frame = result.frame;
  {
    const std::scoped_lock lock(in_shared_files_);
    clipped_ += result.corrected.clipped + corrected_.write(frame, std::exchange(result.corrected.image, {}));
    if (result.labels && carried_labels_) carried_labels_->write(frame, *result.labels);
  }
  if (result.labels && !carried_labels_) write_image(outputs_, files_.image_path("labels", frame), *result.labels);
  result.labels.reset();
  write_points(frame, result.motion.forward, warn);
  write_motion(device, frame, result.motion);
}

void SeriesOutputs::write_points(int frame, const Transform& motion, const Warn& warn) {
  if (!points_) return;
  // The same points lie outside the reference in every frame.
  const Warn warn_once = [&](const std::string& warning) {
    if (frame == job_.drawn().frame) warn(warning);
  };
  if (job_.drawn().is(frame) && !job_.reference.is(frame))
    points_->points = move_points({motion}, {points_->points, job_.points}, false, [](const std::string&) {});
  PointList moved = *points_;
  moved.points = move_points({motion}, {moved.points, job_.points}, true, warn_once);
  write_point_list(outputs_, files_.points_path(frame), moved, {.grid = series_.frames[frame].stored_grid}, warn_once);
}

void SeriesOutputs::write_motion(Device& device, int frame, const FrameMotion& motion) {
  const auto write_field = [&](const char* name, const Transform& way, const Grid& grid, const Affine& alignment) {
    Field field = as_field_on(device, {way}, grid);
    if (job_.large.field_spacing)
      field = coarsened_field(device, field, coarsened(grid, *job_.large.field_spacing), motion.may_fold);
    write_aligned_field(outputs_, files_.field_path(name, frame), field, alignment);
  };
  if (job_.settings.affine_only) write_transform(outputs_, files_.affine_path(frame), motion.alignment);
  if (job_.writes_fields)
    write_field("field", motion.forward, series_.frames[job_.reference.frame].grid, motion.alignment);
  if (job_.writes_inverses && motion.backward)
    write_field("inverse", *motion.backward, series_.frames[frame].grid, inverse(motion.alignment));
}

void SeriesOutputs::commit(const SeriesResult& result, const Warn& warn) {
  corrected_.finish();
  if (carried_labels_) carried_labels_->finish();
  if (result.mean) write_image(outputs_, files_.image_path("mean"), *result.mean);
  if (!job_.report.empty()) write_text(outputs_, job_.report, result.page);
  write_text(outputs_, files_.table_path(), format_table(frame_table(result.rows, time_step_), TableFormat::Csv));
  files_.publish(outputs_, warn);
  // A spline overshoots the input's own range as a matter of course.
  if (const PixelType type = job_.correction.type.value_or(series_.type); clipped_ > 0 && type != series_.type)
    warn(clipping_warning(files_.image_path("corrected"), clipped_, type));
}

}  // namespace voxflow
