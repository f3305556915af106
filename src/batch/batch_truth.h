#pragma once

#include <map>

#include "batch/manifest.h"
#include "field/measure/label_map.h"
#include "io/points/landmark_pairs.h"

namespace voxflow {

/// The labels and landmarks that one row is scored against.
class RowTruth {
 public:
  /// Reads the files; voxel indices refer to the volumes of `pair`.
  RowTruth(const ManifestRow& row, const Warn& warn);

  /// The mean landmark error and Dice, before and after the field, and each label's Dice after it, by the names of
  /// their columns in the results.
  std::map<std::string, double> score(Device& device, const Field& field, const Warn& warn) const;

  /// Lists the labels that Dice leaves out. That is no warning, as it says nothing against the registration.
  std::optional<std::string> note() const;

  const std::optional<std::array<LabelMap, 2>>& labels() const { return labels_; }
  /// In their own type; only if the row warps them.
  const std::optional<Image>& labels_to_warp() const { return labels_to_warp_; }

 private:
  std::optional<Image> labels_to_warp_;
  std::optional<std::array<LabelMap, 2>> labels_;
  Named<LandmarkPairs> points_;
};

}  // namespace voxflow
