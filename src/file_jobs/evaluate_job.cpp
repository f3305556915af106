#include "file_jobs/evaluate_job.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/image/background.h"
#include "field/measure/dice.h"
#include "field/measure/hausdorff.h"
#include "field/measure/landmark_error.h"
#include "field/measure/quality.h"
#include "field/points.h"
#include "io/files/file_fault.h"
#include "io/image/write.h"
#include "io/points/landmark_pairs.h"
#include "io/transform/chain_file.h"
#include "solver/field_similarity.h"
#include "solver/registration.h"

namespace voxflow {
namespace {

Value counted(std::size_t count) { return static_cast<std::int64_t>(count); }

/// NaN if any is: a mean over the rest would reward a segmentation for missing a structure.
double mean_distance(const std::vector<double>& distances) {
  return std::accumulate(distances.begin(), distances.end(), 0.0) / distances.size();
}

/// Takes the measures that a job has the files for.
class Evaluator {
 public:
  Evaluator(const EvaluateJob& job, const Warn& warn)
      : job_(job),
        warn_([this, warn](const std::string& warning) {
          // An image that places voxel indices is opened twice.
          if (std::ranges::count(found_.warnings, warning) > 0) return;
          found_.warnings.push_back(warning);
          warn(warning);
        }),
        chain_(read_chain(job.transforms, warn_)),
        device_(job.device) {}

  Evaluation evaluate() {
    if (!job_.points.fixed.empty()) measure_landmarks();
    if (!job_.labels.fixed.empty()) measure_labels();
    if (!job_.images.fixed.empty() && !job_.images.moving.empty()) {
      measure_similarity();
    } else if (fixed_points_.empty() &&
               (!job_.images.moving.empty() || (!job_.images.fixed.empty() && first_field() != nullptr))) {
      throw UsageError("the similarity needs both --fixed and --moving");
    }
    if (const std::optional<Grid> grid = field_grid()) {
      measure_field(*grid);
    } else if (found_.figures.empty() || !job_.inverse.empty() || !job_.mask.empty()) {
      throw UsageError(chain_.empty() ? "there is no field to measure; give one, or files to compare as they lie"
                                      : job_.transforms[0].string() +
                                            " has no grid of its own to be measured on; name one with --fixed");
    }
    return found_;
  }

 private:
  const Field* first_field() const { return chain_.empty() ? nullptr : std::get_if<Field>(chain_.data()); }

  std::optional<Grid> field_grid() const {
    if (chain_.empty()) return std::nullopt;
    if (!job_.images.fixed.empty()) {
      // The image may state the same grid with more digits than a NIfTI field can.
      const Grid fixed = read_grid(job_.images.fixed, job_.fixed_reading, warn_);
      if (first_field() == nullptr || grid_difference(first_field()->grid, fixed).empty()) return fixed;
    }
    if (first_field() != nullptr) return first_field()->grid;
    return fixed_labels_ ? std::optional(fixed_labels_->grid) : std::nullopt;
  }

  void require_within_field(const std::filesystem::path& file, const Grid& grid) const {
    if (first_field() == nullptr || overlap(grid, first_field()->grid, {})) return;
    throw DataError(file,
                    fmt::format("spans {}, which is outside the field's {}; it must be in the fixed volume's space",
                                describe_extent(grid), describe_extent(first_field()->grid)));
  }

  PointList read_landmarks(std::filesystem::path FilePair::*side, const ReadOptions& reading, const char* flag) {
    const std::filesystem::path& image = job_.images.*side;
    const auto grid = image.empty() ? std::nullopt : std::optional(read_grid(image, reading, warn_));
    return read_point_list(job_.points.*side, {job_.coordinates, grid, flag}, warn_);
  }

  void measure_landmarks() {
    const PointList fixed = read_landmarks(&FilePair::fixed, job_.fixed_reading, "--fixed");
    const LandmarkPairs pairs =
        pair_landmarks(fixed, read_landmarks(&FilePair::moving, job_.moving_reading, "--moving"), warn_);
    std::ranges::copy_if(pairs.fixed, std::back_inserter(fixed_points_), is_placed);
    const Warn warn_of_points = [&](const std::string& warning) { warn_(job_.points.fixed.string() + ": " + warning); };
    const auto moved =
        naming_file(job_.points.fixed, [&] { return points_to_moving(chain_, pairs.fixed, warn_of_points); });
    const Moments before = landmark_error(pairs.fixed, pairs.moving);
    const Moments after = landmark_error(moved, pairs.moving);
    add({{"landmarks", counted(before.count())},
         {"landmark_error_mm", after.mean(), before.mean()},
         {"landmark_error_sd_mm", after.deviation(), before.deviation()},
         {"landmark_error_max_mm", after.greatest(), before.greatest()}});
  }

  /// A segmentation answers for every label. Two people, whom a transform joins, need not have the same structures.
  std::vector<std::int64_t> scored_ids(const LabelMap& fixed, const LabelMap& moving) const {
    const LabelIds ids(fixed, moving);
    const std::vector<std::int64_t>& scored = chain_.empty() ? ids.in_either : ids.in_both;
    const std::string names = job_.labels.fixed.string() + " and " + job_.labels.moving.string();
    if (scored.empty()) throw DataError(names + (ids.in_one.empty() ? " have no label" : " have no label in common"));
    if (!ids.in_one.empty()) {
      warn_(fmt::format("{} label(s) are in only one of {}, and {}: {}", ids.in_one.size(), names,
                        chain_.empty() ? "have a Dice of 0" : "are left out", listed_ids(ids.in_one)));
    }
    return scored;
  }

  void measure_labels() {
    const LabelMap& fixed = fixed_labels_.emplace(read_labels(job_.labels.fixed, job_.fixed_reading, warn_));
    const LabelMap moving = read_labels(job_.labels.moving, job_.moving_reading, warn_);
    require_within_field(job_.labels.fixed, fixed.grid);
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
                      job_.labels.moving.string(), lost));
    }
    add({{"dice", mean_dice(dice), mean_dice(dice_before)},
         {"hd95_mm", mean_distance(distance), mean_distance(distance_before)}});
    for (std::size_t at = 0; at < ids.size(); ++at) {
      add({{"dice", dice[at].dice, dice_before[at].dice, ids[at]},
           {"hd95_mm", distance[at], distance_before[at], ids[at]}});
    }
  }

  void measure_similarity() {
    const auto& [fixed_file, moving_file] = job_.images;
    const Volume fixed = read_volume(fixed_file, job_.fixed_reading, warn_);
    const Volume moving = read_volume(moving_file, job_.moving_reading, warn_);
    require_within_field(fixed_file, fixed.grid);
    try {
      const Summary summary =
          assess_field(device_, fixed, moving, as_field_on(device_, chain_, fixed.grid), job_.options);
      add({{"similarity", summary.similarity_after, summary.similarity_before}, {"overlap", summary.overlap}});
      add({{"fixed_padding_voxels", counted(padded_voxels(fixed))},
           {"moving_padding_voxels", counted(padded_voxels(moving))}});
    } catch (const UnusableVolume& error) {
      throw DataError(error.role == Role::Fixed ? fixed_file : moving_file, error.what());
    } catch (const NoOverlap&) {
      throw DataError(moving_file, fmt::format("spans {}, and no voxel of {} arrives there",
                                               describe_extent(moving.grid), fixed_file.string()));
    }
  }

  /// Where the field matters, and the name of that choice.
  std::pair<VoxelSelection, std::string> region_on(const Grid& grid) {
    const auto foreground = [&](const LabelMap& stored, const std::filesystem::path& file) {
      const LabelMap labels = on_field_grid(device_, stored, grid, file);
      return VoxelSelection(labels.places.begin(), labels.places.end());
    };
    if (!job_.mask.empty()) return {foreground(read_mask(job_.mask, job_.fixed_reading, warn_), job_.mask), "mask"};
    if (fixed_labels_) return {foreground(*fixed_labels_, job_.labels.fixed), "labels"};
    if (!fixed_points_.empty()) return {box_of_points(grid, fixed_points_), "landmarks"};
    return {VoxelSelection(grid.voxels(), true), "grid"};
  }

  void measure_field(const Grid& grid) {
    Field field = as_field_on(device_, std::move(chain_), grid);
    const auto [region, name] = region_on(grid);
    const auto [jacobian, log_jacobian, folded, folded_anywhere] = measure_plausibility(device_, field, region);
    add({{"folded_voxels", counted(folded_anywhere)},
         {"region", name},
         {"region_voxels", counted(jacobian.count())},
         {"folded_percent", 100.0 * folded / jacobian.count()},
         {"jacobian_min", jacobian.least()},
         {"jacobian_max", jacobian.greatest()},
         {"log_jacobian_sd", log_jacobian.deviation()}});
    if (job_.inverse.empty()) return;
    const Moments errors = inverse_error(device_, std::move(field), read_chain({job_.inverse}, warn_), region);
    if (errors.count() == 0)
      throw DataError(job_.inverse,
                      "no voxel of the field arrives on its grid; it must be in the moving volume's space");
    add({{"inverse_voxels", counted(errors.count())},
         {"inverse_error_mm", errors.mean()},
         {"inverse_error_max_mm", errors.greatest()}});
  }

  void add(std::initializer_list<Figure> figures) { found_.figures.insert(found_.figures.end(), figures); }

  const EvaluateJob& job_;
  Evaluation found_;
  Warn warn_;
  Chain chain_;
  Device device_;
  std::vector<Vec3> fixed_points_;
  std::optional<LabelMap> fixed_labels_;
};

}  // namespace

std::string run_evaluate(const EvaluateJob& job, const Warn& warn) {
  FileList inputs = job.transforms;
  inputs.insert(inputs.end(), {job.inverse, job.mask, job.device.tuning_file});
  for (const FilePair& pair : {job.images, job.points, job.labels})
    inputs.insert(inputs.end(), {pair.fixed, pair.moving});
  Outputs outputs = measure_outputs({}, job.output, inputs);
  std::string text = format_evaluation(Evaluator(job, warn).evaluate(), table_format_for(job.output, job.format));
  if (!job.output.empty()) write_text(outputs, job.output, std::exchange(text, {}));
  outputs.commit();
  return text;
}

}  // namespace voxflow
