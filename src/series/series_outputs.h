#pragma once

#include <mutex>

#include "io/image/frame_writer.h"
#include "io/image/frames.h"
#include "series/series_files.h"
#include "series/track_series.h"

namespace voxflow {

/// The files of a series, which are written as its frames arrive. Different frames may arrive on different threads.
class SeriesOutputs {
 public:
  /// Checks the outputs, and reads the labels and points.
  SeriesOutputs(const SeriesJob& job, const FrameSeries& series, const Warn& warn);

  const std::optional<Named<Image>>& labels() const { return labels_; }
  /// Once the mask has been read too.
  void release_inputs() { outputs_.release_inputs(); }

  void write(Device& device, FrameResult result, const Warn& warn);
  void commit(const SeriesResult& result, const Warn& warn);

 private:
  ImageLayout layout_of(PixelType type, int channels) const;
  void write_points(int frame, const Transform& motion, const Warn& warn);
  void write_motion(Device& device, int frame, const FrameMotion& motion);

  const SeriesJob& job_;
  const FrameSeries& series_;
  std::optional<double> time_step_;
  SeriesFiles files_;
  Outputs outputs_;
  std::mutex in_shared_files_;
  FrameWriter corrected_;
  std::size_t clipped_ = 0;  ///< Values that did not fit the type of `corrected_`.
  std::optional<Named<Image>> labels_;
  std::optional<FrameWriter> carried_labels_;  ///< Unless the frames are files of their own, on any grids.
  std::optional<PointList> points_;            ///< On the reference, once the frame that they were drawn on is known.
};

}  // namespace voxflow
