#include "solver/align/pose_optimiser.h"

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
constexpr double clearly_other_size = 1.25;
constexpr double least_share_of_first_overlap = 1.0 / 3;

double dot(const PoseVector& a, const PoseVector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// The BFGS estimate H of the inverse Hessian of the negated objective.
class InverseHessian {
 public:
  bool is_known() const { return is_known_; }

  PoseVector operator*(const PoseVector& vector) const {
    PoseVector product{};
    std::ranges::transform(rows_, product.begin(), [&](const PoseVector& row) { return dot(row, vector); });
    return product;
  }

  /// The BFGS update, with s = `step` and y = `gradient_change`, the gradient before the step less that after it.
  void update(const PoseVector& step, const PoseVector& gradient_change) {
    const double curvature = dot(step, gradient_change);
    // Without the curvature condition s·y > 0, H would not stay positive definite.
    if (curvature <= 0) {
      *this = {};
      return;
    }
    if (!std::exchange(is_known_, true)) {
      // The first step meets the steepest direction. BFGS soon mends too long a guess for the others, but not too
      // short.
      constexpr double initial_scale = 10;
      for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i][i] = initial_scale * dot(step, step) / curvature;
    }
    const PoseVector predicted_step = *this * gradient_change;
    const double along_step = 1 + dot(gradient_change, predicted_step) / curvature;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (std::size_t j = 0; j < rows_.size(); ++j) {
        rows_[i][j] +=
            (along_step * step[i] * step[j] - predicted_step[i] * step[j] - step[i] * predicted_step[j]) / curvature;
      }
    }
  }

 private:
  std::array<PoseVector, PoseVector{}.size()> rows_{};
  bool is_known_ = false;
};

/// Whether a symmetric matrix is positive definite, by Sylvester's criterion.
bool is_positive(const Mat3& m) { return m[0][0] > 0 && m[0][0] * m[1][1] > m[0][1] * m[1][0] && determinant(m) > 0; }

/// The size that an ascent is drawn to: the same as the source's, unless it starts at clearly another.
double resting_size(const Affine& start) {
  const double size = std::cbrt(std::abs(determinant(start.linear)));
  return std::abs(std::log(size)) > std::log(clearly_other_size) ? size : 1;
}

bool is_plausible(const Mat3& linear) {
  const Mat3 squared = transpose(linear) * linear;
  constexpr double bound = most_stretch * most_stretch;
  return is_positive(bound * Mat3{} - squared) && is_positive(bound * squared - Mat3{});
}

/// Steps are judged by the gradients at their two ends. The information itself also changes with the overlap.
class BfgsAscent {
 public:
  BfgsAscent(const PoseSpace& space, const Affine& start, const PoseScore& score, const BfgsLimits& limits,
             double voxel)
      : space_(space),
        per_size_(1 / resting_size(start)),
        voxel_(voxel),
        tolerance_(limits.tolerance * voxel),
        least_overlap_(least_share_of_first_overlap * score.overlap),
        best_{start, score.weighted_information},
        gradient_(penalised_gradient(start, score)),
        trust_radius_(limits.first_step * voxel) {}

  const Candidate& best() const { return best_; }
  bool has_converged() const { return short_steps_ >= 2 || dot(gradient_, gradient_) == 0; }

  Affine propose() {
    step_ = inverse_hessian_.is_known() ? inverse_hessian_ * gradient_ : gradient_;
    const double length = std::sqrt(dot(step_, step_));
    length_ = inverse_hessian_.is_known() ? std::min(length, trust_radius_) : trust_radius_;
    for (double& entry : step_) entry *= length_ / length;
    return space_.moved(best_.pose, step_);
  }

  void consider(const Affine& pose, const PoseScore& score) {
    short_steps_ = length_ < tolerance_ ? short_steps_ + 1 : 0;
    if (score.overlap < least_overlap_ || !is_plausible(per_size_ * pose.linear)) {
      trust_radius_ = length_ / 4;
      return;
    }
    const PoseVector gradient = penalised_gradient(pose, score);
    PoseVector gradient_change{};
    std::ranges::transform(gradient_, gradient, gradient_change.begin(), std::minus{});
    inverse_hessian_.update(step_, gradient_change);
    const double slope_before = dot(gradient_, step_);
    const double slope_after = dot(gradient, step_);
    if (slope_after < -0.5 * slope_before) trust_radius_ = length_ / 2;
    if (slope_after > 0.3 * slope_before)
      trust_radius_ = std::min(std::max(trust_radius_, 2 * length_), longest_step * voxel_);
    if (slope_before + slope_after <= 0) return;
    best_ = {pose, score.weighted_information};
    gradient_ = gradient;
  }

 private:
  PoseVector penalised_gradient(const Affine& pose, const PoseScore& score) const {
    // The derivative of (|L|² + |L⁻¹|²) / 4, which treats both volumes alike.
    const Mat3 squared = per_size_ * per_size_ * (transpose(pose.linear) * pose.linear);
    const Mat3 strain = 0.5 * (squared - inverse(squared));
    return space_.project(
        {score.gradient.linear - std::min(score.information, most_stiffness) * strain, score.gradient.offset});
  }

  const PoseSpace& space_;
  double per_size_;
  double voxel_;
  double tolerance_;
  double least_overlap_;
  Candidate best_;
  PoseVector gradient_;
  double trust_radius_;
  InverseHessian inverse_hessian_;
  PoseVector step_{};
  double length_ = 0;
  int short_steps_ = 0;
};

}  // namespace

std::vector<Candidate> maximise(PoseScorer& scorer, const PoseSpace& space, std::span<const Affine> starts,
                                const BfgsLimits& limits) {
  std::vector<PoseScore> scores = scorer.score(starts, PoseScorer::Gradient::With);
  std::vector<BfgsAscent> ascents;
  ascents.reserve(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    ascents.emplace_back(space, starts[i], scores[i], limits, scorer.spacing());
  }
  for (int evaluation = 1; evaluation < limits.evaluations; ++evaluation) {
    std::vector<BfgsAscent*> active;
    std::vector<Affine> proposals;
    for (BfgsAscent& ascent : ascents) {
      if (ascent.has_converged()) continue;
      active.push_back(&ascent);
      proposals.push_back(ascent.propose());
    }
    if (active.empty()) break;
    scores = scorer.score(proposals, PoseScorer::Gradient::With);
    for (std::size_t i = 0; i < active.size(); ++i) active[i]->consider(proposals[i], scores[i]);
  }
  std::vector<Candidate> maxima(ascents.size());
  std::ranges::transform(ascents, maxima.begin(), &BfgsAscent::best);
  return maxima;
}

}  // namespace voxflow
