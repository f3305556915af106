#include "io/points/landmark_pairs.h"

#include <fmt/core.h>

namespace voxflow {
namespace {

/// Lists that are equally long with their empty rows and without them could pair up either way.
void require_one_pairing(const PointList& fixed, const PointList& moving) {
  if (fixed.empty_rows.size() != moving.empty_rows.size()) return;
  const auto [one, other] =
      std::ranges::mismatch(fixed.empty_rows, moving.empty_rows, {}, &EmptyRow::points_above, &EmptyRow::points_above);
  if (one == fixed.empty_rows.end()) return;
  throw DataError(fixed.file,
                  fmt::format("line {} is empty, as is line {} of {}, and they may be missing points; remove "
                              "both, or add a column 'defined' with 0 for such points and 1 for the rest",
                              one->line, other->line, moving.file.string()));
}

}  // namespace

LandmarkPairs pair_landmarks(const PointList& fixed, const PointList& moving, const Warn& warn) {
  const std::size_t count = fixed.points.size();
  if (moving.points.size() != count) {
    throw DataError(moving.file, fmt::format("has {} point(s), but {} has {}; they pair up in their order",
                                             moving.points.size(), fixed.file.string(), count));
  }
  if (moving.axes.size() != fixed.axes.size()) {
    throw DataError(moving.file, fmt::format("has {} coordinates for each point, but {} has {}", moving.axes.size(),
                                             fixed.file.string(), fixed.axes.size()));
  }
  require_one_pairing(fixed, moving);
  LandmarkPairs pairs{fixed.points, moving.points};
  std::vector<std::size_t> left_out;
  for (std::size_t pair = 0; pair < count; ++pair) {
    if (is_placed(pairs.fixed[pair]) && is_placed(pairs.moving[pair])) continue;
    pairs.fixed[pair] = pairs.moving[pair] = unplaced_point;
    left_out.push_back(pair + 1);
  }
  const std::string names = fixed.file.string() + " and " + moving.file.string();
  if (left_out.size() == count) throw DataError(names + " have no point that is placed in both");
  if (!left_out.empty()) {
    warn(fmt::format("{}: {} of {} pairs, first pair {}, have a point that was never placed, and do not count", names,
                     left_out.size(), count, left_out[0]));
  }
  return pairs;
}

}  // namespace voxflow
