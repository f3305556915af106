#pragma once

#include "solver/options/settings.h"
#include "solver/registration.h"

namespace voxflow {

struct Tracking {
  bool frame_to_frame = false;  ///< Registers neighbours and composes their fields.
  bool independent = false;     ///< Starts no frame from its neighbour's field.
};

/// Follows frames that lead away from a reference in one direction of time.
class Tracker {
 public:
  /// `reference` holds the fixed volume, its further channels and its mask.
  Tracker(Device& device, Pair reference, const Settings& settings, const Tracking& tracking, const Wanted& wanted);

  /// The reference's own result, whose field is zero.
  Registration stay();
  /// From the reference to the next frame, which has as many further channels.
  Registration follow(Volume frame, const Warn& warn, const std::vector<Volume>& further = {});
  /// The same for any frame, from the broad part of a field that it got before. No other frame has a say.
  Registration refine(Volume frame, const Warn& warn, const std::vector<Volume>& further, const Field& earlier);
  /// Removes the folds of a frame's field, and measures it.
  Registration assess(Volume frame, const std::vector<Volume>& further, Field field, const Wanted& wanted);
  /// Takes a mean of frames as the reference, with the brightness and contrast of the next frame. It keeps what `auto`
  /// has chosen.
  void refer_to_mean(Volume reference, const std::vector<Volume>& further);
  /// Starts again from the reference, for the other direction.
  void turn_back();

  /// Whether no frame has a say in the next any more, so that copies may follow them side by side.
  bool are_frames_apart() const { return tracking_.independent && !tracking_.frame_to_frame && !options_.chooses; }
  /// It keeps nothing on a device between frames.
  void move_to(Device& device) { device_ = &device; }

 private:
  /// `auto` decides once, on the first pair that shows anything.
  void adopt_choice(const Registration& first);
  void take_frame(Volume frame, const std::vector<Volume>& further);
  Registration solve(Pair& pair, const Wanted& wanted, const Warn& warn);
  Registration measure(Field field);

  Device* device_;
  Pair pair_;
  Options options_;
  Options continuing_;  ///< For a frame that starts from its neighbour's field.
  Summary judged_;      ///< Of the last attempt that had trials.
  Tracking tracking_;
  Wanted wanted_;
  std::optional<Field> start_;
  double best_similarity_ = -1;
  double last_similarity_ = -1;
  /// From frame to frame: the last frame, and the field that leads to it.
  std::optional<Volume> previous_;
  std::vector<Volume> previous_further_;
  Field so_far_;
};

}  // namespace voxflow
