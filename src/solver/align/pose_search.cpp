#include "solver/align/pose_search.h"

#include <algorithm>

#include "solver/align/pose_optimiser.h"
#include "solver/align/pose_starts.h"

namespace voxflow {
namespace {

/// With fewer voxels, chance would decide between many starts.
constexpr double fewest_voxels_for_many_starts = 500;
constexpr std::size_t shifts_to_rotate = 24;
constexpr std::size_t rotations_to_optimise = 29;
/// Halves with each level.
constexpr std::size_t most_candidates = 6;
/// A candidate is kept only with this share of the best one's score.
constexpr double candidate_share = 0.7;

constexpr BfgsLimits exploring{.evaluations = 16, .first_step = 1, .tolerance = 0.1};
constexpr BfgsLimits refining{.evaluations = 20, .first_step = 0.5, .tolerance = 0.03};
/// Enough for a fresh start to arrive: one that stops short of the maximum can still win on the noise in its score.
constexpr BfgsLimits finishing{.evaluations = 40, .first_step = 0.25, .tolerance = 0.02};

void append(std::vector<Affine>& poses, const std::vector<Affine>& more) {
  poses.insert(poses.end(), more.begin(), more.end());
}

class PoseSearch {
 public:
  PoseSearch(Device& device, const Options& options, const AlignedVolume& source, const AlignedVolume& target)
      : source_(source.region),
        target_(target.region),
        scorer_(device, source, target, options.residual == Residual::AnyContrast && options.trend_sigma > 0) {}

  /// Coarse to fine, with fewer candidates on each level. Ends on the finest.
  Candidate best(PoseSpace::Kind kind) {
    const PoseSpace space(source_, kind);
    std::vector<Affine> poses;
    Candidate winner{};
    for (int level = 0; level < scorer_.levels(); ++level) {
      const std::size_t most_kept = std::max<std::size_t>(most_candidates >> level, 1);
      scorer_.enter_level(level);
      // Blur can hide what two contrasts share. So a search without a clear winner is repeated with more detail, and
      // the likely starts get a new chance on every level.
      if (level == 0 || (level == 1 && poses.size() > 1))
        append(poses, best_distinct(explored(), most_kept, candidate_share));
      if (level > 0) {
        append(poses, likely_starts(source_, target_));
        poses = best_distinct(scored(poses), most_kept, candidate_share);
      }
      const std::vector<Candidate> candidates =
          maximise(scorer_, space, poses, level + 1 < scorer_.levels() ? refining : finishing);
      poses = best_distinct(candidates, most_kept, candidate_share);
      // Within a tight mask, the last level may see nothing but noise.
      if (const Candidate found = std::ranges::max(candidates, {}, &Candidate::score); found.score > 0) winner = found;
    }
    return winner;
  }

  std::vector<Candidate> scored(const std::vector<Affine>& poses) {
    const std::vector<PoseScore> scores = scorer_.score(poses, PoseScorer::Gradient::Without);
    std::vector<Candidate> candidates(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i) candidates[i] = {poses[i], scores[i].weighted_information};
    return candidates;
  }

 private:
  /// The best few that lie over a voxel apart and have this share of the best one's score.
  std::vector<Affine> best_distinct(std::vector<Candidate> candidates, std::size_t most, double least_share = 0) const {
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
    std::vector<Affine> poses;
    for (const Candidate& candidate : candidates) {
      if (poses.size() == most || candidate.score < least_share * candidates[0].score) break;
      const auto is_near = [&](const Affine& pose) {
        return distance_between(pose, candidate.pose, source_) < scorer_.spacing();
      };
      if (std::ranges::none_of(poses, is_near)) poses.push_back(candidate.pose);
    }
    return poses;
  }

  /// Scores many shifts, then turns of the best shifts, and optimises rigidly from the best of those.
  std::vector<Candidate> explored() {
    std::vector<Affine> starts = likely_starts(source_, target_);
    if (source_.voxels_at(0) >= fewest_voxels_for_many_starts) {
      std::vector<Affine> shifts = best_distinct(scored(shifted_starts(source_, target_)), shifts_to_rotate);
      append(shifts, starts);
      std::vector<Affine> turned;
      for (const Affine& shift : shifts) append(turned, turned_starts(shift, source_));
      append(starts, best_distinct(scored(turned), rotations_to_optimise));
    }
    return maximise(scorer_, PoseSpace(source_, PoseSpace::Rigid), starts, exploring);
  }

  const Region& source_;
  const Region& target_;
  PoseScorer scorer_;
};

}  // namespace

std::optional<Affine> search_pose(Device& device, const Options& options, const AlignedVolume& source,
                                  const AlignedVolume& target) {
  PoseSearch search(device, options, source, target);
  const Candidate best = search.best(options.align == Align::Rigid ? PoseSpace::Rigid : PoseSpace::General);
  const double to_beat = options.align_margin > 0 ? (1 + options.align_margin) * search.scored({Affine{}})[0].score : 0;
  return best.score > to_beat ? std::optional(best.pose) : std::nullopt;
}

}  // namespace voxflow
