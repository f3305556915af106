#include "solver/start/contest.h"

#include <algorithm>
#include <cmath>

#include "solver/align/pose_search.h"
#include "solver/align/pose_starts.h"

namespace voxflow {
namespace {

/// No wrong start scores this, so there is no need to look further.
constexpr double convincing_score = 0.7;
/// A little over half or double.
constexpr double most_octaves_of_size = 1.15;
constexpr std::size_t finalists = 4;
/// Chance adds about this much to a score, over the root of the number of voxels.
constexpr double chance = 4;
/// In voxels of the thumbnails. Trials from starts that lie closer end alike.
constexpr double same_start = 3;
/// A start that ends this much better than the favourite shows that to be wrong, and not just less exact.
constexpr double far_better = 0.25;

bool face_alike(const Affine& first, const Affine& second) {
  constexpr double half_a_quarter_turn = 45;
  return degrees_of_turn(first.linear * inverse(second.linear)) < half_a_quarter_turn;
}

struct Entry {
  Affine pose;
  double screened = 0;  ///< After a trial on the coarsest level alone.
  bool is_tried = false;
  double within = 0;  ///< After a full trial, away from the blanks.
  double score = 0;   ///< In this, outlines have half a say, as they may be in only one volume.
  double voxels = 0;
};

std::vector<Entry> proposed_entries(Device& device, const AlignedVolume& source, const AlignedVolume& target,
                                    double least_distance) {
  std::vector<Entry> entries;
  const auto add = [&](const Affine& pose) {
    const auto is_near = [&](const Entry& other) {
      return distance_between(other.pose, pose, source.region) < least_distance;
    };
    if (std::ranges::none_of(entries, is_near)) entries.push_back({pose});
  };
  PoseSearch search(device, source, target);
  for (const Candidate& found : search.upright(3)) add(found.pose);
  for (const Candidate& found : search.turned(4)) add(found.pose);
  for (const Candidate& found : search.resized(2)) {
    if (std::abs(std::log2(determinant(found.pose.linear))) < 3 * most_octaves_of_size) add(found.pose);
  }
  // Between two people or two contrasts, mutual information often prefers a wrong height.
  for (const Affine& pose : starts_along_body(source.region, target.region)) add(pose);
  return entries;
}

Trial try_fully(TrialSolver& trials, Entry& entry) {
  Trial trial = trials.run(entry.pose, Blanks::Shown);
  const FeatureAgreement all = trials.agreement(trial, Blanks::Shown);
  entry.is_tried = true;
  entry.within = score_of(trials.has_blanks() ? trials.agreement(trial, Blanks::Hidden) : all);
  entry.score = (score_of(all) + entry.within) / 2;
  entry.voxels = all.voxels;
  return trial;
}

/// A symmetric object fits as well when it is turned.
double handicap_of(const Entry& entry) { return face_alike(entry.pose, {}) ? 1 : 1 / (1 + ContestRules::clear_margin); }

void rank_by(double Entry::*score, std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, std::greater{},
                           [&](const Entry& entry) { return handicap_of(entry) * (entry.*score); });
}

/// A repeating pattern fits as well in several poses that all face away from the favourite, so none of them counts.
bool is_ambiguous(const Entry& best, const Entry& favourite, const std::vector<Entry>& entries) {
  return !face_alike(best.pose, favourite.pose) && std::ranges::any_of(entries, [&](const Entry& other) {
    return !face_alike(other.pose, best.pose) && !face_alike(other.pose, favourite.pose) &&
           other.score * (1 + ContestRules::clear_margin) >= best.score;
  });
}

/// Where the agreement is weak, the coarsest level misleads, and a trial stops short. So all starts are tried, and
/// the best go on from the affine maps that they ended near.
void try_harder(TrialSolver& trials, std::vector<Entry>& entries) {
  for (Entry& entry : entries) {
    if (!entry.is_tried) try_fully(trials, entry);
  }
  rank_by(&Entry::score, entries);
  for (Entry& entry : std::span(entries).first(std::min(finalists, entries.size()))) {
    Entry further{entry.pose * trials.field_of(trials.run(entry.pose, Blanks::Shown)).closest_map()};
    try_fully(trials, further);
    if (further.score > entry.score) entry = further;
  }
}

}  // namespace

double score_of(const FeatureAgreement& agreement) {
  const double score = agreement.correlation * std::sqrt(agreement.share);
  return score > 0 ? score : 0;
}

ContestResult hold_contest(Device& device, TrialSolver& trials, const AlignedVolume& source,
                           const AlignedVolume& target, const ContestRules& rules) {
  Entry favourite{rules.favourite.value_or(Affine{})};
  std::optional<Trial> of_favourite;
  if (rules.favourite) of_favourite = try_fully(trials, favourite);
  if (std::min(favourite.score, favourite.within) >= convincing_score) return {*of_favourite, 0};

  std::vector<Entry> entries = proposed_entries(device, source, target, same_start * trials.spacing());
  for (Entry& entry : entries)
    entry.screened = score_of(trials.agreement(trials.run(entry.pose, Blanks::Shown, Depth::Coarsest), Blanks::Shown));
  rank_by(&Entry::screened, entries);
  for (Entry& entry : std::span(entries).first(std::min(finalists, entries.size()))) try_fully(trials, entry);
  if (std::max(favourite.within, std::ranges::max(entries, {}, &Entry::within).within) < StartEvidence::weak_agreement)
    try_harder(trials, entries);
  rank_by(&Entry::score, entries);
  const Entry best = entries.front();

  const double beyond_chance = best.score - chance / std::sqrt(std::max(best.voxels, 1.0));
  double lead = rules.favourite ? beyond_chance / std::max(favourite.score, 1e-3) - 1 : INFINITY;
  if (favourite.within >= StartEvidence::weak_agreement && is_ambiguous(best, favourite, entries)) lead = 0;
  const bool keeps = rules.favourite_must_win || lead <= ContestRules::clear_margin;
  ContestResult result{keeps ? *of_favourite : trials.run(best.pose, Blanks::Shown), lead};
  if (keeps && lead > far_better) result.better_start = best.within;
  entries.push_back(favourite);
  for (const Entry& entry : entries) {
    if (!face_alike(entry.pose, result.winner.pose)) result.turned_rival = std::max(result.turned_rival, entry.within);
  }
  return result;
}

}  // namespace voxflow
