#include "solver/start/start.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "core/parallel.h"
#include "core/text/spelling.h"
#include "solver/align/pose_search.h"
#include "solver/align/pose_starts.h"
#include "solver/guide/guided_start.h"
#include "solver/options/choice.h"
#include "solver/start/contest.h"
#include "solver/start/trial_pair.h"

namespace voxflow {
namespace {

/// Of the source's extent. The deformation cannot be trusted to make up a longer way.
constexpr double longest_way_from_headers = 0.06;
/// In voxels; smoothing and interpolation spread a blank's edge so far.
constexpr double rim_of_blank = 2;
/// A step has gone astray if the features keep less than this of their agreement.
constexpr double least_kept_agreement = 0.9;

std::optional<Affine> given_alignment(const Pair& pair) {
  if (const Affine* affine = std::get_if<Affine>(&pair.start)) return *affine;
  const Field* field = std::get_if<Field>(&pair.start);
  if (field == nullptr) return std::nullopt;
  if (!overlap(pair.fixed.grid, field->grid, {})) throw UnusableStart("it does not overlap the fixed volume");
  return closest_affine(*field);
}

/// The trials that lead to one start. Its poses map the source's points to the target's.
class StartFinder {
 public:
  StartFinder(const SolverJob& job, const TrialPair& pair)
      : job_(job), options_(job.options), pair_(pair), trials_(job, pair.source, pair.target) {}

  /// `plain` is the start that needs no search.
  Start find(const Affine& plain, bool is_given) {
    const bool searches = options_.searches_pose();
    const bool has_favourite = !searches || is_given || plain == Affine{};
    ContestResult contest =
        hold_contest(job_.device, trials_, pair_.source.aligned, pair_.target.aligned,
                     {has_favourite ? std::optional(pair_.oriented(plain)) : std::nullopt, !searches || is_given});
    StartEvidence evidence{.turned_rival = contest.turned_rival, .better_start = contest.better_start};
    evidence.stayed = contest.lead <= ContestRules::clear_margin;
    fit_pose(std::move(contest.winner), evidence);
    const Options chosen = chosen_options(options_, evidence);
    // Between two people no affine map is the right one, and the trial's serves a deformation better.
    wants_refinement_ = searches && (!chosen.deforms() || (chosen.align_margin == 0 && !evidence.is_two_people()));
    const Affine pose = plain_or_fitted(plain, is_given, contest.lead, chosen, evidence);
    return {searches ? pose : plain, chosen, evidence};
  }

  /// By Role.
  const std::array<std::optional<Blank>, 2>& one_sided() const { return one_sided_; }
  bool wants_refinement() const { return wants_refinement_; }

  /// By mutual information between these volumes, in which one-sided blanks are missing.
  Affine refined(const TrialPair& pair) {
    PoseSearch search(job_.device, pair.source.aligned, pair.target.aligned);
    const Affine fitted = pair_.oriented(fitted_);
    const Affine found = pair.oriented(
        search.refined(pair.oriented(fitted), options_.align == Align::Rigid ? PoseSpace::Rigid : PoseSpace::General)
            .pose);
    const double score = undeformed_score(pair_.oriented(found));
    if (may_keep_headers_ && score <= (1 + options_.align_margin) * undeformed_score({})) return {};
    return score >= least_kept_agreement * undeformed_score(fitted_) ? found : fitted;
  }

 private:
  /// Finds the one-sided blanks, the affine map that the winner ends near, and the figures of a trial from there.
  void fit_pose(Trial winner, StartEvidence& evidence) {
    if (options_.one_sided && trials_.has_blanks()) look_for_one_sided_blanks(winner);
    fitted_ = winner.pose * trials_.field_of(winner).closest_map();
    const Blanks blanks = winner.blanks;
    winner = {};
    measure(blanks, evidence);
    if (options_.align != Align::Rigid) return;
    const Vec3& pivot = pair_.source.aligned.region.center_of_mass;
    const Mat3 rotation = polar_factor(fitted_.linear);
    fitted_ = {rotation, fitted_(pivot) - rotation * pivot};
  }

  /// `lead` is that of the best other start over the plain one.
  Affine plain_or_fitted(const Affine& plain, bool is_given, double lead, const Options& chosen,
                         const StartEvidence& evidence) {
    // Between unlike volumes a trial wanders, so its field is no reason to leave a start that no other clearly beat.
    const bool wanders = evidence.agreement < StartEvidence::weak_agreement || evidence.looks_unlike();
    const bool plain_suffices =
        lead <= std::max(chosen.align_margin, ContestRules::clear_margin) || (is_given && wanders);
    if (plain_suffices && wanders) fitted_ = pair_.oriented(plain);
    may_keep_headers_ = plain_suffices && !is_given && chosen.align_margin > 0;
    const bool is_near_headers =
        distance_between(fitted_, {}, pair_.source.aligned.region) < longest_way_from_headers * trials_.extent();
    return may_keep_headers_ && chosen.deforms() && is_near_headers ? plain : pair_.oriented(fitted_);
  }

  double undeformed_score(const Affine& pose) {
    return score_of(trials_.agreement(trials_.run(pose, Blanks::Hidden, Depth::None), Blanks::Hidden));
  }

  /// A trial without the blanks shows what lies in them. If that is tissue, it takes the place of `trial`.
  void look_for_one_sided_blanks(Trial& trial) {
    const auto score = [&](const Trial& made) { return score_of(trials_.agreement(made, Blanks::Hidden)); };
    const double with_outlines = score(trial);
    Trial within = trials_.run(trial.pose, Blanks::Hidden);
    // The outlines may have led the way from a far start.
    if (score(within) < (1 - ContestRules::clear_margin) * with_outlines) {
      Trial nearer = trials_.run(trial.pose * trials_.field_of(trial).closest_map(), Blanks::Hidden);
      if (score(nearer) > score(within)) within = std::move(nearer);
      if (score(within) < least_kept_agreement * with_outlines) return;
    }
    const int source = pair_.is_reversed ? 1 : 0;
    if (pair_.source.blank && pair_.target.blank &&
        is_edge_of_view(*pair_.source.blank, *pair_.source_volume, *pair_.target.blank)) {
      one_sided_[source] = pair_.source.blank;
      one_sided_[1 - source] = pair_.target.blank;
      trial = std::move(within);
      return;
    }
    const auto forward = pair_.source.blank ? std::optional(trials_.field_of(within)) : std::nullopt;
    const auto back = pair_.target.blank ? std::optional(trials_.reversed(within)) : std::nullopt;
    const Affine undone = inverse(within.pose);
    parallel_for(2, [&](std::size_t side) {
      if (side == 0 && forward) {
        one_sided_[source] = one_sided_part(*pair_.source.blank, *pair_.target_volume,
                                            [&](const Vec3& point) { return within.pose((*forward)(point)); });
      } else if (side == 1 && back) {
        one_sided_[1 - source] = one_sided_part(*pair_.target.blank, *pair_.source_volume,
                                                [&](const Vec3& point) { return (*back)(undone(point)); });
      }
    });
    if (one_sided_[0] || one_sided_[1]) trial = std::move(within);
  }

  void measure(Blanks blanks, StartEvidence& evidence) {
    const double before =
        trials_.agreement(trials_.run(fitted_, Blanks::Hidden, Depth::None), Blanks::Hidden).correlation;
    const Trial trial = trials_.run(fitted_, blanks);
    const FeatureAgreement after = trials_.agreement(trial, Blanks::Hidden);
    evidence.agreement = score_of(after);
    // A trial leaves part of a large motion unmatched.
    evidence.likeness = after.correlation + (after.correlation - before) / 3;
    if (after.correlation > 0) evidence.affine_share = before / after.correlation;
    const Similarity similarity = trials_.similarity(trial);
    if (similarity.any_contrast > 0) evidence.same_sign = similarity.correlation / similarity.any_contrast;
    const TrialField field = trials_.field_of(trial);
    fitted_ = fitted_ * field.closest_map();
    evidence.log_jacobian_spread = field.log_jacobian_spread();
    evidence.voxels = after.voxels;
    if (evidence.may_be_chance())
      evidence.inverse_error = field.inverse_error(trials_.reversed(trial)) / trials_.spacing();
    for (int role = 0; role < 2; ++role) {
      if (!one_sided_[role]) continue;
      const std::span<const float> marks = one_sided_[role]->region.voxels();
      evidence.one_sided_share[role] = std::reduce(marks.begin(), marks.end(), 0.0) / static_cast<double>(marks.size());
    }
  }

  const SolverJob& job_;
  const Options& options_;
  const TrialPair& pair_;
  TrialSolver trials_;
  std::array<std::optional<Blank>, 2> one_sided_;
  Affine fitted_;
  bool may_keep_headers_ = false;
  bool wants_refinement_ = false;
};

/// The most that trials hold at once: the favourite's, the best so far, and the present one in both directions.
void rehearse_trials(const SolverJob& job, const SolverGrids& grids, const Comparison& images) {
  const auto volume = [](const StoredImage& image, const Grid& grid) {
    const Vec3 size(grid.size[0], grid.size[1], grid.size[2]);
    return TrialVolume{{image.load({}), {grid, {.center = 0.5 * size, .deviation = size}}, 1}};
  };
  TrialSolver trials(job, volume(images.fixed, grids.fixed), volume(images.moving, grids.moving));
  const std::array held{trials.run({}, Blanks::Shown, Depth::None), trials.run({}, Blanks::Shown, Depth::None),
                        trials.run({}, Blanks::Shown, Depth::None)};
  trials.reversed(trials.run({}, Blanks::Shown, Depth::None));
}

Start start_by_trials(const SolverJob& job, const Pair& pair, const SolverGrids& grids, PreparedPair& prepared,
                      const Affine& plain, bool is_given) {
  Comparison& images = prepared.data[0];
  std::optional<TrialPair> volumes = trial_pair(job, grids, images);
  if (!volumes) return {plain, default_choice(job.options)};
  volumes->find_blanks(pair, prepared.ranges);
  StartFinder finder(job, *volumes);
  Start start = finder.find(plain, is_given);
  const auto& [in_fixed, in_moving] = finder.one_sided();
  if (in_fixed) images.fixed = without_blank(job, images.fixed, grids.fixed, *in_fixed, rim_of_blank);
  if (in_moving) images.moving = without_blank(job, images.moving, grids.moving, *in_moving, rim_of_blank);
  for (Comparison& channel : std::span(prepared.data).subspan(1)) {
    if (in_fixed) channel.fixed = without_gaps_of(job, channel.fixed, grids.fixed, images.fixed.mask);
    if (in_moving) channel.moving = without_gaps_of(job, channel.moving, grids.moving, images.moving.mask);
  }
  if (!finder.wants_refinement()) return start;
  if (const auto rest = in_fixed || in_moving ? trial_pair(job, grids, images) : volumes)
    start.alignment = finder.refined(*rest);
  return start;
}

}  // namespace

bool needs_trials(const Options& options) {
  return options.searches_pose() || (options.deforms() && (options.chooses || options.one_sided));
}

Start find_start(const SolverJob& job, const Pair& pair, const SolverGrids& grids, PreparedPair& prepared) {
  const Options& options = job.options;
  if (job.device.is_rehearsing()) {
    if (needs_trials(options) && job.is_resident) rehearse_trials(job, grids, prepared.data[0]);
    return {{}, options};
  }
  if (options.searches_pose() && std::holds_alternative<Field>(pair.start)) {
    throw UnusableStart(fmt::format("a field takes the place of {}, which can refine only a matrix", setting("align")));
  }
  const std::optional<Affine> given = given_alignment(pair);
  if (given && !std::isnormal(determinant(given->linear))) throw UnusableStart("it flattens space");
  Affine plain = given.value_or(options.searches_pose() ? plain_start(grids.fixed, grids.moving) : Affine{});
  if (!given && options.align == Align::Center) plain.offset = grids.moving.center() - grids.fixed.center();
  const GuidedStart guided(pair, options);
  // Points that leave the turn open must not keep the search from finding it.
  const std::optional<Affine> pointed =
      guided.knows_turn() || !options.searches_pose() ? guided.instead_of(plain) : std::nullopt;
  plain = pointed.value_or(plain);
  const auto require_overlap = [&](const Affine& alignment) {
    if (overlap(pair.fixed.grid, pair.moving.grid, alignment)) return;
    throw NoOverlap(fmt::format("the volumes do not overlap{}: the fixed one spans {}, and the moving one {}; use {}",
                                given ? " from the given start" : "", describe_extent(pair.fixed.grid),
                                describe_extent(pair.moving.grid), setting("align")));
  };
  require_overlap(plain);
  if (!needs_trials(options)) return {plain, default_choice(options)};
  Start start = start_by_trials(job, pair, grids, prepared, plain, given || pointed);
  // The user's guidance outranks the trials, whose agreement still tells if it is wrong.
  if (pointed && start.evidence) start.evidence->better_start = 0;
  start.alignment = guided.instead_of(start.alignment).value_or(start.alignment);
  require_overlap(start.alignment);
  return start;
}

}  // namespace voxflow
