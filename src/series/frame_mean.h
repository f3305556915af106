#pragma once

#include <cmath>
#include <map>
#include <mutex>

#include "core/image/volume.h"
#include "field/measure/average.h"

namespace voxflow {

/// The mean of frames that arrive on any thread. It adds them in a given order, so that its bits repeat.
class FrameMean {
 public:
  FrameMean(const Grid& grid, int channels, std::vector<int> order);

  /// Every frame must arrive: as one volume for each channel, or as none if it has no part in the mean.
  void add(int frame, std::vector<Volume> channels);
  /// A plane for each channel, with `empty` where no frame has a value.
  Image finish(double empty = NAN);

 private:
  Image mean_;
  Average average_;
  std::vector<int> order_;
  std::mutex mutex_;
  std::size_t added_ = 0;
  std::map<int, std::vector<Volume>> waiting_;
};

// These take volumes on one grid, with NaN where they have no value.

/// Leaves the mean of the other frames, if there are any.
void take_out_of_mean(const Volume& frame, int frames, Volume& mean);

/// Gives the mean the frame's gain and offset. They are measured over boxes of voxels, in which noise has little say.
void match_brightness(const Volume& frame, Volume& mean);

}  // namespace voxflow
