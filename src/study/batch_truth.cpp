#include "study/batch_truth.h"

#include <fmt/core.h>

#include "field/dice.h"
#include "field/landmark_error.h"
#include "field/points.h"

namespace voxflow {

RowTruth::RowTruth(const ManifestRow& row, const Pair& pair, const Warn& warn) {
  const TruthFiles& files = row.truth;
  if (!files.fixed_labels.empty()) {
    const auto read_labels = [&](const std::filesystem::path& file) {
      return to_label_map(read_image(file, {.spacing = row.pair.fixed_reading.spacing}, warn), file);
    };
    labels_ = {read_labels(files.fixed_labels), read_labels(files.moving_labels)};
  }
  if (files.fixed_points.empty()) return;
  fixed_points_ = read_point_list(files.fixed_points, {files.coordinates, pair.fixed.grid}, warn).points;
  moving_points_ = read_point_list(files.moving_points, {files.coordinates, pair.moving.grid}, warn).points;
  if (fixed_points_.size() != moving_points_.size()) {
    throw DataError(files.moving_points, fmt::format("has {} points, but {} has {}", moving_points_.size(),
                                                     files.fixed_points.string(), fixed_points_.size()));
  }
}

std::map<std::string, double> RowTruth::score(Device& device, const Field& field, const Warn& warn) const {
  std::map<std::string, double> scores;
  if (!fixed_points_.empty()) {
    scores["landmark_error_mm_before"] = landmark_error(fixed_points_, moving_points_).mean();
    scores["landmark_error_mm_after"] =
        landmark_error(points_to_moving(field, fixed_points_, warn), moving_points_).mean();
  }
  if (!labels_) return scores;
  const auto& [fixed, moving] = *labels_;
  const std::vector<LabelDice> before = dice_by_label(fixed, warp_labels(device, {}, moving, fixed.grid));
  if (before.empty()) {
    warn("the two label maps have no label in common, so there is no Dice");
    return scores;
  }
  scores["dice_before"] = mean_dice(before);
  scores["dice_after"] = mean_dice(dice_by_label(fixed, warp_labels(device, {field}, moving, fixed.grid)));
  return scores;
}

}  // namespace voxflow
