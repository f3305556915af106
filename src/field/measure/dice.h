#pragma once

#include "field/measure/label_map.h"

namespace voxflow {

struct LabelDice {
  std::int64_t id = 0;
  double dice = 0;
};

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
std::vector<LabelDice> dice_by_label(const LabelMap& fixed, const LabelMap& warped, std::span<const std::int64_t> ids);

/// NaN if there is no label.
double mean_dice(const std::vector<LabelDice>& labels);

}  // namespace voxflow
