#pragma once

#include "field/label_map.h"

namespace voxflow {

struct LabelDice {
  std::int64_t id = 0;
  double dice = 0;
};

/// For each id but 0 that both maps list, in rising order. They lie on one grid: `warped` comes from warp_labels(), so
/// a label that the field has moved out of view scores 0, and one that was never drawn is left out.
std::vector<LabelDice> dice_by_label(const LabelMap& fixed, const LabelMap& warped);

/// NaN if there is no label.
double mean_dice(const std::vector<LabelDice>& labels);

}  // namespace voxflow
