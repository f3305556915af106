#pragma once

#include "report/frame_pictures.h"
#include "report/frame_table.h"

namespace voxflow {

struct SeriesReport {
  const std::vector<FrameRow>& rows;
  const FramePictures& pictures;
  std::string reference;  ///< Such as "frame 3".
  std::optional<double> time_step{};
  std::vector<std::string> command{};
};

/// One page that needs no other file: the verdicts, charts over time, and the frames to page through.
std::string to_html(const SeriesReport& report);

}  // namespace voxflow
