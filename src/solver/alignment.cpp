#include "solver/alignment.h"

#include <algorithm>

#include "solver/pose_climb.h"
#include "solver/pose_starts.h"

namespace voxflow {
namespace {

/// With fewer voxels, chance would decide between many starts.
constexpr double fewest_voxels_for_search = 500;
/// A candidate goes on to the next level only with this share of the best one's merit.
constexpr double rival_share = 0.7;
constexpr ClimbLimits searching{.evaluations = 16, .first_step = 1, .tolerance = 0.1};
constexpr ClimbLimits refining{.evaluations = 20, .first_step = 0.5, .tolerance = 0.03};
constexpr ClimbLimits finishing{.evaluations = 30, .first_step = 0.25, .tolerance = 0.01};

/// Finds a pose, coarse to fine. Many candidates start, and fewer go on to each finer level.
class PoseSearch {
 public:
  PoseSearch(const Problem& problem, const AlignedVolume& source, const AlignedVolume& target)
      : options_(problem.options),
        source_(source.region),
        target_(target.region),
        scorer_(problem.device, problem.workspace, source, target) {}

  /// Nothing if the volumes share no information, or too little more than in the headers' alignment.
  std::optional<Affine> run() {
    const PoseSpace rigid(source_, PoseSpace::Rigid);
    const PoseSpace wanted(source_, options_.align == Align::Rigid ? PoseSpace::Rigid : PoseSpace::Stretching);
    scorer_.enter_level(0);
    std::vector<Candidate> candidates = climb(scorer_, rigid, starts(), searching);
    std::size_t survivors = 6;
    for (int level = 0; level < scorer_.levels(); ++level) {
      const bool is_last = level + 1 == scorer_.levels();
      std::vector<Affine> poses = best_distinct(candidates, survivors, rival_share);
      if (level > 0) {
        scorer_.enter_level(level);
        // Blur can hide what two contrasts share, so the headers get a new chance on every level.
        poses.push_back(likely_starts(source_, target_)[0]);
        poses = best_distinct(scored(poses), survivors, rival_share);
      }
      candidates = climb(scorer_, wanted, poses, is_last ? finishing : refining);
      survivors = std::max<std::size_t>(survivors / 2, 1);
    }
    const Candidate best = std::ranges::max(candidates, {}, &Candidate::merit);
    const double to_beat = options_.align_margin > 0 ? (1 + options_.align_margin) * scored({Affine{}})[0].merit : 0;
    return best.merit > to_beat ? std::optional(best.pose) : std::nullopt;
  }

 private:
  std::vector<Candidate> scored(const std::vector<Affine>& poses) {
    const std::vector<PoseScore> scores = scorer_.score(poses, PoseScorer::Gradient::Without);
    std::vector<Candidate> candidates(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i) candidates[i] = {poses[i], scores[i].merit};
    return candidates;
  }

  /// The best few that lie over a voxel apart and have this share of the best one's merit.
  std::vector<Affine> best_distinct(std::vector<Candidate> candidates, std::size_t most, double least_share) const {
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::merit);
    std::vector<Affine> poses;
    for (const Candidate& candidate : candidates) {
      if (poses.size() == most || candidate.merit < least_share * candidates[0].merit) break;
      const auto is_near = [&](const Affine& pose) {
        return distance_between(pose, candidate.pose, source_) < scorer_.spacing();
      };
      if (std::ranges::none_of(poses, is_near)) {
        poses.push_back(candidate.pose);
      }
    }
    return poses;
  }

  std::vector<Affine> starts() {
    std::vector<Affine> likely = likely_starts(source_, target_);
    if (source_.voxels_at(0) < fewest_voxels_for_search) return likely;
    std::vector<Affine> places = best_distinct(scored(shifted_starts(source_, target_)), 24, 0);
    places.insert(places.end(), likely.begin(), likely.end());
    std::vector<Affine> turned;
    for (const Affine& place : places) std::ranges::copy(turned_starts(place, source_), std::back_inserter(turned));
    std::ranges::copy(best_distinct(scored(turned), 29, 0), std::back_inserter(likely));
    return likely;
  }

  const Options& options_;
  const Region& source_;
  const Region& target_;
  PoseScorer scorer_;
};

/// Points are drawn from the fixed volume, unless most of them would miss the moving one.
bool should_draw_from_moving(const Region& fixed, const Region& moving) {
  if (fixed.is_solid() != moving.is_solid()) return fixed.is_solid();
  double share = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!fixed.is_flat(axis) && !moving.is_flat(axis)) share *= moving.extent[axis] / fixed.extent[axis];
  }
  return share < 0.5;
}

std::optional<AlignedVolume> unless_constant(Device& device, ImagePyramid& pyramid) {
  const MaskedImage voxels = pyramid.at(pyramid.grid().size);
  const Mass mass = measure_mass(device, voxels);
  if (mass.total == 0) return std::nullopt;
  return AlignedVolume{voxels, {pyramid.grid(), mass}};
}

std::optional<Affine> search(const Problem& problem) {
  const std::optional<AlignedVolume> fixed = unless_constant(problem.device, problem.fixed);
  const std::optional<AlignedVolume> moving = unless_constant(problem.device, problem.moving);
  if (!fixed || !moving) return std::nullopt;
  if (!should_draw_from_moving(fixed->region, moving->region)) return PoseSearch(problem, *fixed, *moving).run();
  const std::optional<Affine> backwards = PoseSearch(problem, *moving, *fixed).run();
  return backwards ? std::optional(inverse(*backwards)) : std::nullopt;
}

}  // namespace

Affine find_alignment(const Problem& problem) {
  const Grid fixed = problem.fixed.grid();
  const Grid moving = problem.moving.grid();
  if (problem.options.align == Align::None) return {};
  if (problem.options.align == Align::Center) return {.offset = moving.center() - fixed.center()};
  return search(problem).value_or(plain_start(fixed, moving));
}

}  // namespace voxflow
