#include "batch/batch_truth.h"

#include <fmt/core.h>

#include "field/measure/dice.h"
#include "file_jobs/measure_inputs.h"
#include "jobs/evaluate.h"
#include "report/batch_results.h"

namespace voxflow {

RowTruth::RowTruth(const ManifestRow& row, const Warn& warn) {
  const TruthFiles& files = row.truth;
  if (!files.moving_labels.empty()) {
    const ReadOptions reading{.spacing = row.pair.fixed_reading.spacing};
    const Image stored = read_image(files.moving_labels, reading, warn);
    LabelMap moving = to_label_map(stored, files.moving_labels);
    if (!row.pair.warped_labels.empty()) labels_to_warp_ = stored;
    if (!files.fixed_labels.empty()) labels_ = {read_labels(files.fixed_labels, reading, warn), std::move(moving)};
  }
  if (files.fixed_points.empty()) return;
  points_ = {read_landmarks(row.pair, files.fixed_points, files.moving_points, files.coordinates, warn),
             files.fixed_points};
}

std::optional<std::string> RowTruth::note() const {
  if (!labels_) return std::nullopt;
  const LabelIds ids((*labels_)[0], (*labels_)[1]);
  if (ids.in_one.empty()) return std::nullopt;
  return fmt::format("Dice leaves out the labels that only one map has: {}.", listed_ids(ids.in_one));
}

std::map<std::string, double> RowTruth::score(Device& device, const Field& field, const Warn& warn) const {
  std::map<std::string, double> scores;
  if (!points_.fixed.empty()) {
    const auto [before, after] = landmark_errors({field}, points_, warn);
    scores = {{"landmark_error_mm_before", before.mean()}, {"landmark_error_mm_after", after.mean()}};
  }
  if (!labels_) return scores;
  const auto& [fixed, moving] = *labels_;
  const std::vector<std::int64_t> ids = LabelIds(fixed, moving).in_both;
  if (ids.empty()) {
    warn("the two label maps have no label in common, so there is no Dice");
    return scores;
  }
  scores["dice_before"] = mean_of(dice_by_label(fixed, warp_labels(device, {}, moving, fixed.grid), ids));
  const std::vector<double> dice = dice_by_label(fixed, warp_labels(device, {field}, moving, fixed.grid), ids);
  scores["dice_after"] = mean_of(dice);
  for (std::size_t at = 0; at < ids.size(); ++at) scores[fmt::format("{}{}", label_dice_prefix, ids[at])] = dice[at];
  return scores;
}

}  // namespace voxflow
