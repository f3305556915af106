#include "solver/pose_climb.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace voxflow {
namespace {

constexpr double longest_step = 2;
/// Strain weighs as much as the information, up to this. It decides where the images cannot, as across a thin slab.
constexpr double most_stiffness = 0.8;
constexpr double most_stretch = 2;
constexpr double least_share_of_first_overlap = 1.0 / 3;

double dot(const PoseVector& a, const PoseVector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// BFGS's estimate of the inverse of the curvature.
class InverseCurvature {
 public:
  bool is_known() const { return is_known_; }

  PoseVector operator*(const PoseVector& vector) const {
    PoseVector product{};
    std::ranges::transform(rows_, product.begin(), [&](const PoseVector& row) { return dot(row, vector); });
    return product;
  }

  /// `fall` is how much the gradient fell over the step.
  void learn(const PoseVector& step, const PoseVector& fall) {
    const double bend = dot(step, fall);
    // Where the slope steepens, there is no summit to aim at.
    if (bend <= 0) {
      *this = {};
      return;
    }
    if (!std::exchange(is_known_, true)) {
      // The first step meets the steepest direction. BFGS soon mends too long a guess for the others, but not too
      // short.
      constexpr double boldness = 10;
      for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i][i] = boldness * dot(step, step) / bend;
    }
    const PoseVector foreseen = *this * fall;
    const double along_step = 1 + dot(fall, foreseen) / bend;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (std::size_t j = 0; j < rows_.size(); ++j) {
        rows_[i][j] += (along_step * step[i] * step[j] - foreseen[i] * step[j] - step[i] * foreseen[j]) / bend;
      }
    }
  }

 private:
  std::array<PoseVector, PoseVector{}.size()> rows_{};
  bool is_known_ = false;
};

/// Whether a symmetric matrix is positive definite, by Sylvester's criterion.
bool is_positive(const Mat3& m) { return m[0][0] > 0 && m[0][0] * m[1][1] > m[0][1] * m[1][0] && determinant(m) > 0; }

bool is_plausible(const Mat3& linear) {
  const Mat3 squared = transpose(linear) * linear;
  constexpr double bound = most_stretch * most_stretch;
  return determinant(linear) > 0 && is_positive(bound * Mat3{} - squared) && is_positive(bound * squared - Mat3{});
}

/// Steps are judged by the gradients at their two ends. The information itself also changes with the overlap.
class Climber {
 public:
  Climber(const PoseSpace& space, const Affine& start, const PoseScore& score, const ClimbLimits& limits, double voxel)
      : space_(space),
        voxel_(voxel),
        tolerance_(limits.tolerance * voxel),
        least_overlap_(least_share_of_first_overlap * score.overlap),
        best_{start, score.merit},
        gradient_(uphill(start, score)),
        reach_(limits.first_step * voxel) {}

  const Candidate& best() const { return best_; }
  bool has_arrived() const { return short_steps_ >= 2 || dot(gradient_, gradient_) == 0; }

  Affine propose() {
    step_ = curvature_.is_known() ? curvature_ * gradient_ : gradient_;
    const double length = std::sqrt(dot(step_, step_));
    length_ = curvature_.is_known() ? std::min(length, reach_) : reach_;
    for (double& entry : step_) entry *= length_ / length;
    return space_.moved(best_.pose, step_);
  }

  void consider(const Affine& pose, const PoseScore& score) {
    short_steps_ = length_ < tolerance_ ? short_steps_ + 1 : 0;
    if (score.overlap < least_overlap_ || !is_plausible(pose.linear)) {
      reach_ = length_ / 4;
      return;
    }
    const PoseVector gradient = uphill(pose, score);
    PoseVector fall{};
    std::ranges::transform(gradient_, gradient, fall.begin(), std::minus{});
    curvature_.learn(step_, fall);
    const double slope_before = dot(gradient_, step_);
    const double slope_after = dot(gradient, step_);
    if (slope_after < -0.5 * slope_before) reach_ = length_ / 2;
    if (slope_after > 0.3 * slope_before) reach_ = std::min(std::max(reach_, 2 * length_), longest_step * voxel_);
    if (slope_before + slope_after <= 0) return;
    best_ = {pose, score.merit};
    gradient_ = gradient;
  }

 private:
  PoseVector uphill(const Affine& pose, const PoseScore& score) const {
    // The derivative of (|L|² + |L⁻¹|²) / 4, which treats both volumes alike.
    const Mat3 squared = transpose(pose.linear) * pose.linear;
    const Mat3 strain = 0.5 * (squared - inverse(squared));
    return space_.along_freedoms(
        {score.gradient.linear - std::min(score.information, most_stiffness) * strain, score.gradient.offset});
  }

  const PoseSpace& space_;
  double voxel_;
  double tolerance_;
  double least_overlap_;
  Candidate best_;
  PoseVector gradient_;
  double reach_;
  InverseCurvature curvature_;
  PoseVector step_{};
  double length_ = 0;
  int short_steps_ = 0;
};

}  // namespace

std::vector<Candidate> climb(PoseScorer& scorer, const PoseSpace& space, std::span<const Affine> starts,
                             const ClimbLimits& limits) {
  std::vector<PoseScore> scores = scorer.score(starts, PoseScorer::Gradient::With);
  std::vector<Climber> climbers;
  climbers.reserve(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    climbers.emplace_back(space, starts[i], scores[i], limits, scorer.spacing());
  }
  for (int evaluation = 1; evaluation < limits.evaluations; ++evaluation) {
    std::vector<Climber*> active;
    std::vector<Affine> proposals;
    for (Climber& climber : climbers) {
      if (climber.has_arrived()) continue;
      active.push_back(&climber);
      proposals.push_back(climber.propose());
    }
    if (active.empty()) break;
    scores = scorer.score(proposals, PoseScorer::Gradient::With);
    for (std::size_t i = 0; i < active.size(); ++i) active[i]->consider(proposals[i], scores[i]);
  }
  std::vector<Candidate> summits(climbers.size());
  std::ranges::transform(climbers, summits.begin(), &Climber::best);
  return summits;
}

}  // namespace voxflow
