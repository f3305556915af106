#include "field/measure/dice.h"

#include <fmt/format.h>

namespace voxflow {

LabelIds::LabelIds(const LabelMap& first, const LabelMap& second) {
  const auto some = std::span(first.ids).subspan(1);
  const auto others = std::span(second.ids).subspan(1);
  std::ranges::set_intersection(some, others, std::back_inserter(in_both));
  std::ranges::set_symmetric_difference(some, others, std::back_inserter(in_one));
  std::ranges::set_union(some, others, std::back_inserter(in_either));
}

std::string listed_ids(std::span<const std::int64_t> ids) {
  constexpr std::size_t most_listed = 100;
  return fmt::format("{}{}", fmt::join(ids.first(std::min(ids.size(), most_listed)), ", "),
                     ids.size() > most_listed ? ", ..." : "");
}

std::vector<double> dice_by_label(const LabelMap& fixed, const LabelMap& warped, std::span<const std::int64_t> ids) {
  std::vector<std::size_t> shared(fixed.ids.size());
  for (std::size_t voxel = 0; voxel < fixed.indices.size(); ++voxel) {
    if (fixed.ids[fixed.indices[voxel]] == warped.ids[warped.indices[voxel]]) ++shared[fixed.indices[voxel]];
  }
  const std::vector<std::size_t> in_fixed = voxels_by_label(fixed);
  const std::vector<std::size_t> in_warped = voxels_by_label(warped);
  std::vector<double> dice;
  for (const std::int64_t id : ids) {
    const std::int32_t index = fixed.index_of(id);
    const std::int32_t other = warped.index_of(id);
    const bool overlaps = index != 0 && shared[index] > 0;
    dice.push_back(overlaps ? 2.0 * shared[index] / (in_fixed[index] + in_warped[other]) : 0);
  }
  return dice;
}

}  // namespace voxflow
