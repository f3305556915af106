#pragma once
// How the motions of several frames add up to a smoothed one, or to their mean.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace voxflow {

struct TimeSmoothing {
  std::optional<double> sigma{};  ///< In frames; by default the series' own motions choose it.
};

/// "auto", or a number of frames from 0 to 1000.
std::optional<TimeSmoothing> parse_time_smoothing(std::string_view text);

struct FrameWeight {
  int frame = 0;
  double weight = 1;
};

/// They add up to 1.
using FrameWeights = std::vector<FrameWeight>;

/// Fits a parabola in time around each frame, under Gaussian weights (Cleveland and Devlin, 1988). Unlike a plain blur,
/// that keeps a steady drift at the series' ends, and most of the height of a peak.
struct TimeWeights {
  std::vector<bool> is_usable;  ///< At least one frame is.
  bool is_cyclic = false;
  double sigma = 0;

  /// A frame that is not usable lies on the line between its usable neighbours.
  FrameWeights smoothed(int frame) const;
  /// Of the usable frames, once they are smoothed.
  FrameWeights mean() const;
};

/// The sigma that predicts these values of each frame best, by generalised cross-validation (Craven and Wahba, 1979).
double best_sigma(TimeWeights weights, std::span<const std::vector<float>> samples);

}  // namespace voxflow
