#include "solver/tracker.h"

#include <algorithm>
#include <utility>

#include "field/broad_motion.h"
#include "field/compose.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

/// A started frame that ends this far below the best so far, or below where the headers put it, may have been misled.
constexpr double misleading_loss = 0.05;
/// A frame under this share of the last one's similarity is spoilt, and its field is no start for the next.
constexpr double spoilt_share = 0.5;

struct Attempt {
  Registration result{};
  std::vector<std::string> warnings{};
};

Field broad_motion_of_sample(Device& device, const Field& field) {
  const Grid& grid = field.grid;
  constexpr int samples_across = 32;
  double step = 0;
  for (int axis = 0; axis < 3; ++axis) step = std::max(step, grid.size[axis] * grid.spacing[axis] / samples_across);
  return broad_motion(device, compose_chain(device, {field}, coarsened(grid, step)));
}

/// A field that was found in blocks, or on a coarser grid, may not fit the device, so only a sample of it is blurred.
Field broad_motion_of(Device& device, const Registration& result) {
  const Summary& summary = result.summary;
  const bool fits = summary.blocks == 1 && voxel_count(summary.levels.back()) == summary.voxels;
  return fits ? broad_motion(device, result.field) : broad_motion_of_sample(device, result.field);
}

bool is_blank(const Volume& volume) {
  return std::ranges::adjacent_find(volume.voxels(), std::not_equal_to()) == volume.voxels().end();
}

}  // namespace

Tracker::Tracker(Device& device, Pair reference, const Settings& settings, const Tracking& tracking,
                 const Wanted& wanted)
    : device_(&device),
      pair_(std::move(reference)),
      options_(settings.options()),
      continuing_(options_),
      tracking_(tracking),
      wanted_(wanted) {}

void Tracker::adopt_choice(const Registration& first) {
  const std::set<std::string> given = options_.given;
  options_ = continuing_ = first.options;
  // A chained start carries the alignment on.
  if (!given.contains("align") && options_.deforms()) continuing_.align = Align::None;
  if (!given.contains("one_sided")) continuing_.one_sided = std::ranges::max(first.summary.start->one_sided_share) > 0;
}

Registration Tracker::solve(Pair& pair, const Wanted& wanted, const Warn& warn) {
  const auto attempt = [&](bool continues) {
    Attempt made;
    pair.start = std::monostate();
    if (continues) pair.start = *start_;
    made.result = register_pair(*device_, pair, continues ? continuing_ : options_, wanted,
                                {[&](const std::string& warning) { made.warnings.push_back(warning); }});
    if (made.result.summary.start) judged_ = made.result.summary;
    return made;
  };
  Attempt kept = attempt(start_.has_value());
  if (options_.chooses && kept.result.summary.start) adopt_choice(kept.result);
  Summary& summary = kept.result.summary;
  if (start_ && summary.similarity_after < std::max(best_similarity_ - misleading_loss, summary.similarity_before)) {
    if (Attempt fresh = attempt(false); fresh.result.summary.similarity_after > summary.similarity_after)
      kept = std::move(fresh);
  }
  // The last trials vouch for a frame that ends about as theirs did.
  if (!summary.start && std::abs(summary.similarity_after - judged_.similarity_after) < 2 * misleading_loss)
    summary.start = judged_.start;
  best_similarity_ = std::max(best_similarity_, summary.similarity_after);
  for (const std::string& warning : kept.warnings) warn(warning);
  const bool is_spoilt = summary.similarity_after < spoilt_share * last_similarity_;
  last_similarity_ = summary.similarity_after;
  // A start is beyond the regulariser's reach, so the detail of a whole field would pile up from frame to frame.
  // It would also take the place of an alignment.
  if (!tracking_.independent && continuing_.align == Align::None && !is_spoilt)
    start_ = broad_motion_of(*device_, kept.result);
  return std::move(kept.result);
}

// A run without warps removes the folds of its start, and measures it.
Registration Tracker::measure(Field field) {
  Options options = options_;
  options.align = Align::None;
  options.given.erase("warps");
  options.warps = {{0}};
  pair_.start = std::monostate();
  if (field.data) pair_.start = std::move(field);
  Registration result = register_pair(*device_, pair_, options, wanted_);
  result.options = options_;
  return result;
}

Registration Tracker::stay() {
  pair_.moving = pair_.fixed;
  for (Channel& channel : pair_.further_channels) channel.moving = channel.fixed;
  return measure({});
}

void Tracker::take_frame(Volume frame, const std::vector<Volume>& further) {
  pair_.moving = std::move(frame);
  for (std::size_t at = 0; at < further.size(); ++at) pair_.further_channels.at(at).moving = further[at];
}

void Tracker::refer_to_mean(Volume reference, const std::vector<Volume>& further) {
  pair_.fixed = std::move(reference);
  for (std::size_t at = 0; at < further.size(); ++at) pair_.further_channels.at(at).fixed = further[at];
  for (Options* options : {&options_, &continuing_}) {
    options->has_one_scale = true;
    if (!options->noise || !options->noise->is_heavy()) continue;
    // A frame correlates better with a clean reference, so the data terms would follow its noise more closely.
    if (!options->given.contains("lambda")) options->lambda /= 2;
    if (!options->given.contains("features")) options->features /= 2;
  }
  so_far_ = {};
  turn_back();
}

Registration Tracker::refine(Volume frame, const Warn& warn, const std::vector<Volume>& further, const Field& earlier) {
  take_frame(std::move(frame), further);
  turn_back();
  if (continuing_.align == Align::None) start_ = broad_motion_of_sample(*device_, earlier);
  // It leaves no start behind.
  tracking_.independent = true;
  return solve(pair_, {}, warn);
}

Registration Tracker::assess(Volume frame, const std::vector<Volume>& further, Field field, const Wanted& wanted) {
  take_frame(std::move(frame), further);
  wanted_ = wanted;
  return measure(std::move(field));
}

Registration Tracker::follow(Volume frame, const Warn& warn, const std::vector<Volume>& further) {
  take_frame(std::move(frame), further);
  if (!tracking_.frame_to_frame) return solve(pair_, wanted_, warn);
  // A blank frame has no step of its own, and offers nothing to the next.
  if (is_blank(pair_.moving) && std::ranges::all_of(further, is_blank)) return measure(previous_ ? so_far_ : Field{});
  Registration result;
  if (previous_) {
    Pair step{std::move(*previous_), pair_.moving, pair_.fixed_mask};
    for (std::size_t at = 0; at < further.size(); ++at)
      step.further_channels.push_back({previous_further_[at], further[at]});
    const Chain chain{std::move(so_far_), solve(step, {}, warn).field};
    result = measure(compose_chain(*device_, chain, pair_.fixed.grid));
  } else {
    result = solve(pair_, wanted_, warn);
  }
  previous_ = std::move(pair_.moving);
  previous_further_ = further;
  so_far_ = result.field;
  return result;
}

void Tracker::turn_back() {
  start_.reset();
  previous_.reset();
  best_similarity_ = -1;
  last_similarity_ = -1;
}

}  // namespace voxflow
