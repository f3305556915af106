#pragma once

#include "series/frame_passes.h"
#include "series/motion_store.h"
#include "series/series_job.h"

namespace voxflow {

/// From the reference to one frame: a field on the reference's grid, or a matrix.
struct FrameMotion {
  Transform forward;
  std::optional<Transform> backward{};  ///< If the job wants it.
  Affine alignment{};
  bool may_fold = false;
};

/// The row has no source, labels or displacements yet.
struct FoundFrame {
  FrameMotion motion;
  FrameRow row;
};

/// Takes a frame whose motion is final, and a device that it may use.
using TakeFrame = std::function<void(Device&, FramePasses::Visit, FoundFrame)>;

/// What the parts of a series' registration share.
struct SeriesWork {
  const SeriesJob& job;
  const FrameSeries& series;
  const std::optional<Volume>& mask;
  FramePasses& passes;

  const Grid& grid() const { return series.frames[job.reference.frame].grid; }
};

/// The mean of the corrected frames, as the reference.
struct MeanReference {
  ChannelVolumes volume;
  int frames = 0;  ///< That have a part in it.
};

/// The volumes that are compared, on the reference's grid, with NaN where the frame has none.
std::vector<Volume> warped_channels(Device& device, const ChannelVolumes& frame, const Transform& motion,
                                    const Grid& grid);

/// One way to find the motions of all frames. It leaves them in a store, where they may be changed between the calls.
class MotionFinder {
 public:
  MotionFinder() = default;
  MotionFinder(const MotionFinder&) = delete;
  MotionFinder& operator=(const MotionFinder&) = delete;
  virtual ~MotionFinder() = default;

  /// One pass, against one of the frames.
  virtual void find(int seed) = 0;
  /// One more, from the stored motions.
  virtual void find_again(const MeanReference& mean) = 0;
  /// Whether the last pass found so little likeness that the frame's motion means nothing.
  virtual bool is_spoilt(int frame) const = 0;
  /// The similarity that the frame reached in that pass.
  virtual double similarity(int frame) const = 0;

  /// Judges a frame's final motion. It is for one thread.
  using Judge = std::function<FoundFrame(const FramePasses::Visit&, Transform)>;
  virtual Judge judge_on(Device& device) const = 0;
};

}  // namespace voxflow
