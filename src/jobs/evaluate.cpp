#include "jobs/evaluate.h"

#include <fmt/format.h>

#include <numeric>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/image/background.h"
#include "field/measure/dice.h"
#include "field/measure/hausdorff.h"
#include "field/measure/quality.h"
#include "jobs/register.h"
#include "jobs/transforms.h"
#include "solver/field_similarity.h"

namespace voxflow {
namespace {

Value counted(std::size_t count) { return static_cast<std::int64_t>(count); }

class Evaluator {
 public:
  Evaluator(Device& device, const EvaluateInputs& inputs, const Warn& warn)
      : device_(device), inputs_(inputs), chain_(inputs.chain), warn_(warn) {}

  std::vector<Figure> evaluate() {
    if (inputs_.points) measure_landmarks(*inputs_.points);
    if (inputs_.labels) measure_labels((*inputs_.labels)[0], (*inputs_.labels)[1]);
    if (inputs_.images) measure_similarity((*inputs_.images)[0], (*inputs_.images)[1]);
    if (const std::optional<Grid> grid = field_grid()) {
      measure_field(*grid);
    } else if (figures_.empty() || inputs_.inverse || inputs_.mask) {
      throw UsageError(chain_.empty() ? "there is no field to measure; give one, or files to compare as they lie"
                                      : chain_.name + " has no grid of its own to be measured on; name one with " +
                                            setting("fixed"));
    }
    return figures_;
  }

 private:
  const Field* first_field() const { return chain_.empty() ? nullptr : std::get_if<Field>(chain_.data()); }

  std::optional<Grid> field_grid() const {
    if (chain_.empty()) return std::nullopt;
    // The image may state the same grid with more digits than a NIfTI field can.
    if (const std::optional<Grid>& fixed = inputs_.fixed_grid;
        fixed && (first_field() == nullptr || grid_difference(first_field()->grid, *fixed).empty()))
      return fixed;
    if (first_field() != nullptr) return first_field()->grid;
    return inputs_.labels ? std::optional(inputs_.labels->front().grid) : std::nullopt;
  }

  void require_within_field(const std::string& name, const Grid& grid) const {
    if (first_field() == nullptr || overlap(grid, first_field()->grid, {})) return;
    throw DataError(name,
                    fmt::format("spans {}, which is outside the field's {}; it must be in the fixed volume's space",
                                describe_extent(grid), describe_extent(first_field()->grid)));
  }

  void measure_landmarks(const Named<LandmarkPairs>& points) {
    std::ranges::copy_if(points.fixed, std::back_inserter(fixed_points_), is_placed);
    const auto [before, after] = landmark_errors(chain_, points, warn_);
    add({{"landmarks", counted(before.count())},
         {"landmark_error_mm", after.mean(), before.mean()},
         {"landmark_error_sd_mm", after.deviation(), before.deviation()},
         {"landmark_error_max_mm", after.greatest(), before.greatest()}});
  }

  /// Without a transform, two segmentations are compared, and a missed label counts. Two people may differ in theirs.
  std::vector<std::int64_t> scored_ids(const Named<LabelMap>& fixed, const Named<LabelMap>& moving) const {
    const LabelIds ids(fixed, moving);
    const std::vector<std::int64_t>& scored = chain_.empty() ? ids.in_either : ids.in_both;
    const std::string names = fixed.name + " and " + moving.name;
    if (scored.empty()) throw DataError(names + (ids.in_one.empty() ? " have no label" : " have no label in common"));
    if (!ids.in_one.empty()) {
      warn_(fmt::format("{} label(s) are in only one of {}, and {}: {}", ids.in_one.size(), names,
                        chain_.empty() ? "have a Dice of 0" : "are left out", listed_ids(ids.in_one)));
    }
    return scored;
  }

  void measure_labels(const Named<LabelMap>& fixed, const Named<LabelMap>& moving) {
    require_within_field(fixed.name, fixed.grid);
    const std::vector<std::int64_t> ids = scored_ids(fixed, moving);
    const auto compare = [&](const Chain& chain) {
      const LabelMap warped = warp_labels(device_, chain, moving, fixed.grid);
      return std::pair{dice_by_label(fixed, warped, ids), hausdorff_95(fixed, warped, ids)};
    };
    const auto [dice_before, distance_before] = compare({});
    const auto [dice, distance] = chain_.empty() ? std::pair{dice_before, distance_before} : compare(chain_);
    if (const auto lost = std::ranges::count_if(distance, [](double value) { return std::isnan(value); }); lost > 0) {
      warn_(
          fmt::format("{}: {} label(s) lack a partner on the fixed labels' grid; their Dice is 0, and neither they nor "
                      "the mean have an hd95_mm",
                      moving.name, lost));
    }
    add({{"dice", mean_of(dice), mean_of(dice_before)}, {"hd95_mm", mean_of(distance), mean_of(distance_before)}});
    for (std::size_t at = 0; at < ids.size(); ++at) {
      add({{"dice", dice[at], dice_before[at], ids[at]}, {"hd95_mm", distance[at], distance_before[at], ids[at]}});
    }
  }

  void measure_similarity(const Named<Volume>& fixed, const Named<Volume>& moving) {
    require_within_field(fixed.name, fixed.grid);
    Summary summary;
    naming_inputs({{{fixed.name, moving.name}}}, [&] {
      try {
        summary = assess_field(device_, fixed, moving, as_field_on(device_, chain_, fixed.grid), inputs_.options);
      } catch (const NoOverlap&) {
        throw DataError(
            fmt::format("the moving volume spans {}, and no fixed voxel arrives there", describe_extent(moving.grid)));
      }
    });
    add({{"similarity", summary.similarity_after, summary.similarity_before},
         {"overlap", summary.overlap},
         {"fixed_padding_voxels", counted(padded_voxels(fixed))},
         {"moving_padding_voxels", counted(padded_voxels(moving))}});
  }

  /// Where the field matters, and the name of that choice.
  std::pair<VoxelSelection, std::string> region_on(const Grid& grid) {
    const auto foreground = [&](const Named<LabelMap>& stored) {
      const LabelMap labels = on_field_grid(device_, stored, grid);
      return VoxelSelection(labels.indices.begin(), labels.indices.end());
    };
    if (inputs_.mask) return {foreground(*inputs_.mask), "mask"};
    if (inputs_.labels) return {foreground(inputs_.labels->front()), "labels"};
    if (!fixed_points_.empty()) return {box_of_points(grid, fixed_points_), "landmarks"};
    return {VoxelSelection(grid.voxels(), true), "grid"};
  }

  void measure_field(const Grid& grid) {
    const Field field = as_field_on(device_, chain_, grid);
    const auto [region, name] = region_on(grid);
    const auto [jacobian, log_jacobian, folded, folded_anywhere] = measure_plausibility(device_, field, region);
    add({{"folded_voxels", counted(folded_anywhere)},
         {"region", name},
         {"region_voxels", counted(jacobian.count())},
         {"folded_percent", 100.0 * folded / jacobian.count()},
         {"jacobian_min", jacobian.least()},
         {"jacobian_max", jacobian.greatest()},
         {"log_jacobian_sd", log_jacobian.deviation()}});
    if (!inputs_.inverse) return;
    const Moments errors = inverse_error(device_, field, *inputs_.inverse, region);
    if (errors.count() == 0)
      throw DataError(inputs_.inverse->name,
                      "no voxel of the field arrives on its grid; it must be in the moving volume's space");
    add({{"inverse_voxels", counted(errors.count())},
         {"inverse_error_mm", errors.mean()},
         {"inverse_error_max_mm", errors.greatest()}});
  }

  void add(std::initializer_list<Figure> figures) { figures_.insert(figures_.end(), figures); }

  Device& device_;
  const EvaluateInputs& inputs_;
  const Named<Chain>& chain_;
  const Warn& warn_;
  std::vector<Figure> figures_;
  std::vector<Vec3> fixed_points_;
};

}  // namespace

double mean_of(const std::vector<double>& scores) {
  return std::accumulate(scores.begin(), scores.end(), 0.0) / scores.size();
}

std::vector<Figure> evaluate(Device& device, const EvaluateInputs& inputs, const Warn& warn) {
  return Evaluator(device, inputs, warn).evaluate();
}

std::array<Moments, 2> landmark_errors(const Chain& chain, const Named<LandmarkPairs>& points, const Warn& warn) {
  const std::vector<Vec3> moved = move_points(chain, {points.fixed, points.name}, true, warn);
  Moments before;
  Moments after;
  for (std::size_t at = 0; at < moved.size(); ++at) {
    before.add(norm(points.fixed[at] - points.moving[at]));
    after.add(norm(moved[at] - points.moving[at]));
  }
  return {before, after};
}

}  // namespace voxflow
