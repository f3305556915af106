#include "field/dice.h"

namespace voxflow {

std::vector<LabelDice> dice_by_label(const LabelMap& fixed, const LabelMap& warped) {
  std::vector<std::size_t> shared(fixed.ids.size());
  for (std::size_t voxel = 0; voxel < fixed.places.size(); ++voxel) {
    if (fixed.ids[fixed.places[voxel]] == warped.ids[warped.places[voxel]]) ++shared[fixed.places[voxel]];
  }
  const std::vector<std::size_t> in_fixed = voxels_by_label(fixed);
  const std::vector<std::size_t> in_warped = voxels_by_label(warped);
  std::vector<LabelDice> labels;
  for (std::size_t place = 1; place < fixed.ids.size(); ++place) {
    const std::int32_t other = warped.place_of(fixed.ids[place]);
    if (other == 0) continue;
    labels.push_back(
        {fixed.ids[place], 2.0 * shared[place] / std::max<std::size_t>(in_fixed[place] + in_warped[other], 1)});
  }
  return labels;
}

double mean_dice(const std::vector<LabelDice>& labels) {
  Moments scores;
  for (const LabelDice& label : labels) scores.add(label.dice);
  return scores.mean();
}

}  // namespace voxflow
