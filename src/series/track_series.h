#pragma once
// A series from frames to results, for the program and for Python. It writes nothing but scratch files.

#include "runtime/tested_device.h"
#include "series/motion_finder.h"

namespace voxflow {

struct SeriesExtras {
  std::optional<Volume> mask{};
  std::optional<Named<Image>> labels{};
};

struct FrameResult {
  int frame = 0;
  FrameMotion motion;
  Applied corrected{};
  std::optional<Image> labels{};  ///< On the frame's own grid.
};

struct SeriesResult {
  std::vector<FrameRow> rows;
  std::optional<Image> mean{};  ///< Of the corrected frames that are not spoilt, if the job wants it.
  std::string page{};           ///< If the job names a report.
};

/// Takes a device that it may use. The frame on which the labels and points lie comes first, and alone.
using KeepFrame = std::function<void(Device&, FrameResult)>;

/// Whether no frame's motion is final until all are found.
bool needs_all_motions(const SeriesJob& job);

/// What the device must have passed.
DeviceTest series_test(const SeriesJob& job);

/// The observer must take warnings. With several frames `at_once`, it and `keep` are called on as many threads. The
/// results do not depend on that.
SeriesResult track_series(Device& device, const SeriesJob& job, const FrameSeries& series, const SeriesExtras& extras,
                          const Observer& observer, const KeepFrame& keep, int at_once = 1);

}  // namespace voxflow
