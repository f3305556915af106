#include "solver/align/pose_search.h"

#include <algorithm>
#include <cmath>

#include "solver/align/pose_starts.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

/// With fewer voxels, chance would decide between many starts.
constexpr double fewest_voxels_for_many_starts = 500;
/// In voxels of the coarsest level. A peak that fine texture makes is hardly wider.
constexpr double shift_step = 1.25;
constexpr std::size_t shifts_to_rotate = 24;
constexpr std::size_t rotations_to_optimise = 29;

constexpr BfgsLimits exploring{.evaluations = 16, .first_step = 1, .tolerance = 0.1};
constexpr BfgsLimits refining{.evaluations = 20, .first_step = 0.5, .tolerance = 0.03};
/// Enough for a fresh start to arrive: one that stops short of the maximum can still win on the noise in its score.
constexpr BfgsLimits finishing{.evaluations = 50, .first_step = 0.25, .tolerance = 0.005};

void append(std::vector<Affine>& poses, const std::vector<Affine>& more) {
  poses.insert(poses.end(), more.begin(), more.end());
}

std::vector<Affine> poses_of(const std::vector<Candidate>& candidates) {
  std::vector<Affine> poses(candidates.size());
  std::ranges::transform(candidates, poses.begin(), &Candidate::pose);
  return poses;
}

}  // namespace

PoseSearch::PoseSearch(Device& device, const AlignedVolume& source, const AlignedVolume& target)
    : source_(source.region), target_(target.region), scorer_(device, source, target) {}

Candidate PoseSearch::refined(const Affine& pose, PoseSpace::Kind kind) {
  const PoseSpace space(source_, kind);
  Candidate found{pose};
  for (int level = 0; level < scorer_.levels(); ++level) {
    scorer_.enter_level(level);
    // Blur may have led it astray.
    const Affine start = std::ranges::max(scored({found.pose, pose}), {}, &Candidate::score).pose;
    const Candidate maximum =
        maximise(scorer_, space, {&start, 1}, level + 1 < scorer_.levels() ? refining : finishing)[0];
    if (maximum.score > 0) found = maximum;
  }
  return found;
}

std::vector<Candidate> PoseSearch::turned(std::size_t most) {
  std::vector<Mat3> turns = quarter_turns(source_, target_);
  const double size = std::clamp(target_.radius / source_.radius, 0.5, 2.0);
  if (source_.is_solid() && rounded_scale({size * Mat3{}}) != 1) {
    for (const Mat3& turn : quarter_turns(source_, target_)) turns.push_back(size * turn);
  }
  return maxima_near(turns, PoseSpace::Rigid, most);
}

std::vector<Candidate> PoseSearch::resized(std::size_t most) {
  if (!source_.is_solid() || !target_.is_solid()) return {};
  std::vector<Mat3> sizes;
  for (const double octaves : {-1.0, -0.75, -0.5, 0.5, 0.75, 1.0}) sizes.push_back(std::exp2(octaves) * Mat3{});
  return maxima_near(sizes, PoseSpace::Similarity, most);
}

std::vector<Candidate> PoseSearch::scored(const std::vector<Affine>& poses) {
  const std::vector<PoseScore> scores = scorer_.score(poses, PoseScorer::Gradient::Without);
  std::vector<Candidate> candidates(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) candidates[i] = {poses[i], scores[i].weighted_information};
  return candidates;
}

// The best few that lie over a voxel apart.
std::vector<Candidate> PoseSearch::best_distinct(std::vector<Candidate> candidates, std::size_t most) const {
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
  std::vector<Candidate> kept;
  for (const Candidate& candidate : candidates) {
    if (kept.size() == most || !(candidate.score > 0)) break;
    const auto is_near = [&](const Candidate& other) {
      return distance_between(other.pose, candidate.pose, source_) < scorer_.spacing();
    };
    if (std::ranges::none_of(kept, is_near)) kept.push_back(candidate);
  }
  return kept;
}

// Scores many shifts, then turns of the best shifts, and optimises rigidly from the best of those.
std::vector<Candidate> PoseSearch::upright(std::size_t most) {
  scorer_.enter_level(0);
  std::vector<Affine> starts = likely_starts(source_, target_);
  if (source_.voxels_at(0) >= fewest_voxels_for_many_starts) {
    std::vector<Affine> shifts = poses_of(
        best_distinct(scored(shifted_starts(source_, target_, shift_step * scorer_.spacing())), shifts_to_rotate));
    append(shifts, starts);
    std::vector<Affine> turned;
    for (const Affine& shift : shifts) append(turned, turned_starts(shift, source_));
    append(starts, poses_of(best_distinct(scored(turned), rotations_to_optimise)));
  }
  return best_distinct(maximise(scorer_, PoseSpace(source_, PoseSpace::Rigid), starts, exploring), most);
}

std::vector<Candidate> PoseSearch::maxima_near(const std::vector<Mat3>& linear_parts, PoseSpace::Kind kind,
                                               std::size_t most) {
  if (linear_parts.empty() || source_.voxels_at(0) < fewest_voxels_for_many_starts) return {};
  scorer_.enter_level(0);
  std::vector<Affine> starts;
  for (const Mat3& linear : linear_parts) append(starts, centred_starts(linear, source_, target_));
  const std::vector<Candidate> all = scored(starts);
  const std::size_t each = all.size() / linear_parts.size();
  std::vector<Candidate> best_places;
  for (std::size_t first = 0; first < all.size(); first += each)
    best_places.push_back(std::ranges::max(std::span(all).subspan(first, each), {}, &Candidate::score));
  starts = poses_of(best_distinct(best_places, rotations_to_optimise));
  if (starts.empty()) return {};
  return best_distinct(maximise(scorer_, PoseSpace(source_, kind), starts, exploring), most);
}

}  // namespace voxflow
