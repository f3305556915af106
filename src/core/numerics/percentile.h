#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace voxflow {

/// Interpolated linearly between ranks; NaN without values. It reorders them.
inline double percentile_of(std::span<double> values, double percent) {
  if (values.empty()) return NAN;
  const double rank = percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, below);
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, rank - std::floor(rank));
}

}  // namespace voxflow
