#pragma once

#include "field/measure/label_map.h"

namespace voxflow {

/// The ids of two maps, without the background and in rising order.
struct LabelIds {
  LabelIds(const LabelMap& first, const LabelMap& second);

  std::vector<std::int64_t> in_both;
  std::vector<std::int64_t> in_one;
  std::vector<std::int64_t> in_either;
};

/// For a message; a long list is cut short.
std::string listed_ids(std::span<const std::int64_t> ids);

/// 2|A ∩ B| / (|A| + |B|) (Dice, 1945) for each of `ids`, between two maps on one grid. A label that either map lacks
/// scores 0.
std::vector<double> dice_by_label(const LabelMap& fixed, const LabelMap& warped, std::span<const std::int64_t> ids);

}  // namespace voxflow
