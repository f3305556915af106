#include "series/time_weights.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/geometry/geometry.h"
#include "core/text/text.h"

namespace voxflow {
namespace {

using WeightSums = std::map<int, double>;

void add_weights(WeightSums& sums, const FrameWeights& weights, double share) {
  for (const auto& [frame, weight] : weights) sums[frame] += share * weight;
}

FrameWeights listed(const WeightSums& sums) {
  FrameWeights weights;
  for (const auto& [frame, weight] : sums) weights.push_back({frame, weight});
  return weights;
}

/// The frame so many steps away, if there is one and it is usable.
std::optional<int> usable_frame(const TimeWeights& time, int frame, int steps) {
  const auto count = static_cast<int>(time.is_usable.size());
  const int other = time.is_cyclic ? ((frame + steps) % count + count) % count : frame + steps;
  return other >= 0 && other < count && time.is_usable[other] ? std::optional(other) : std::nullopt;
}

FrameWeights parabola_weights(const TimeWeights& time, int frame) {
  const auto reach = static_cast<int>(std::ceil(3 * time.sigma));
  std::vector<std::pair<int, Vec3>> terms;
  // The trace of a penalty on the slope and the bend settles them where there are fewer than three frames.
  const double trace = 1e-6 / std::pow(std::max(time.sigma, 1.0), 2);
  Mat3 moments = Mat3::diagonal({0, trace, trace});
  for (int steps = -reach; steps <= reach; ++steps) {
    const std::optional<int> other = usable_frame(time, frame, steps);
    if (!other) continue;
    const double distance = steps == 0 ? 0 : steps / time.sigma;
    const Vec3 powers{1, distance, distance * distance};
    const Vec3 term = std::exp(-0.5 * distance * distance) * powers;
    for (int row = 0; row < 3; ++row) moments[row] = moments[row] + powers[row] * term;
    terms.emplace_back(*other, term);
  }
  const Vec3 to_value = inverse(moments)[0];
  WeightSums sums;
  for (const auto& [other, term] : terms) sums[other] += dot(to_value, term);
  return listed(sums);
}

double cross_validation_error(const TimeWeights& time, std::span<const std::vector<float>> samples) {
  double squares = 0;
  double freedom = 0;
  for (int frame = 0; frame < std::ssize(samples); ++frame) {
    if (!time.is_usable[frame]) continue;
    std::vector<double> misses(samples[frame].begin(), samples[frame].end());
    for (const auto& [other, weight] : time.smoothed(frame)) {
      for (std::size_t at = 0; at < misses.size(); ++at) misses[at] -= weight * samples[other][at];
      if (other == frame) freedom += 1 - weight;
    }
    for (const double miss : misses) squares += miss * miss;
  }
  return squares / (freedom * freedom);
}

}  // namespace

std::optional<TimeSmoothing> parse_time_smoothing(std::string_view text) {
  if (text == "auto") return TimeSmoothing{};
  const std::optional<double> sigma = parse_within(text, 0.0, 1000.0);
  return sigma ? std::optional(TimeSmoothing{sigma}) : std::nullopt;
}

FrameWeights TimeWeights::smoothed(int frame) const {
  // Under this, the neighbours' weights are lost in rounding.
  constexpr double least_sigma = 0.1;
  if (is_usable[frame]) return sigma < least_sigma ? FrameWeights{{frame}} : parabola_weights(*this, frame);
  FrameWeights sides;
  double total = 0;
  for (const int direction : {-1, 1}) {
    for (int steps = 1; steps < std::ssize(is_usable); ++steps) {
      const std::optional<int> other = usable_frame(*this, frame, direction * steps);
      if (!other) continue;
      total += sides.emplace_back(FrameWeight{*other, 1.0 / steps}).weight;
      break;
    }
  }
  WeightSums sums;
  for (const auto& [other, weight] : sides) add_weights(sums, smoothed(other), weight / total);
  return listed(sums);
}

FrameWeights TimeWeights::mean() const {
  const auto usable = static_cast<double>(std::count(is_usable.begin(), is_usable.end(), true));
  WeightSums sums;
  for (int frame = 0; frame < std::ssize(is_usable); ++frame) {
    if (is_usable[frame]) add_weights(sums, smoothed(frame), 1 / usable);
  }
  return listed(sums);
}

double best_sigma(TimeWeights weights, std::span<const std::vector<float>> samples) {
  // Fewer frames cannot tell noise from quick motion.
  constexpr std::size_t fewest_frames = 6;
  if (samples.size() < fewest_frames) return 0;
  double best = 0;
  double least_error = INFINITY;
  for (const double sigma : {0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0}) {
    if (4 * sigma > static_cast<double>(samples.size())) break;
    weights.sigma = sigma;
    const double error = cross_validation_error(weights, samples);
    if (!(error < least_error)) continue;
    least_error = error;
    best = sigma;
  }
  return best;
}

}  // namespace voxflow
