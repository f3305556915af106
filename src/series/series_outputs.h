#pragma once

#include <mutex>

#include "io/image/frame_writer.h"
#include "io/image/frames.h"
#include "series/series_files.h"
#include "series/series_job.h"

namespace voxflow {

/// The files of a series, which are written as its frames arrive. Different frames may arrive on different threads.
class SeriesOutputs {
 public:
  /// Checks the outputs, and reads the labels and points.
  SeriesOutputs(const SeriesJob& job, const FrameSeries& series, const Warn& warn);

  /// Once the mask has been read too.
  void release_inputs() { outputs_.release_inputs(); }

  void write_corrected(Device& device, int frame, const Image& image, const Field& field);
  /// The labels and points. Returns the labels' volumes.
  std::vector<LabelVolume> write_carried(Device& device, int frame, const Registration& result, const Warn& warn);
  void write_fields(Device& device, int frame, Registration result);
  void commit(const std::vector<FrameRow>& rows, const Warn& warn);

 private:
  ImageLayout layout_of(PixelType type, int channels) const;
  std::vector<LabelVolume> write_labels(Device& device, int frame, const Image& labels, const Field& inverse);

  const SeriesJob& job_;
  const FrameSeries& series_;
  std::optional<double> time_step_;
  SeriesFiles files_;
  Outputs outputs_;
  std::mutex in_shared_files_;
  FrameWriter corrected_;
  std::size_t clipped_ = 0;  ///< Values that did not fit the type of `corrected_`.
  std::optional<Image> labels_;
  std::optional<FrameWriter> carried_labels_;  ///< Unless the frames are files of their own, on any grids.
  std::optional<PointList> points_;
};

}  // namespace voxflow
