#include "core/chain.h"

#include <algorithm>

namespace voxflow {

bool has_spline(const Chain& chain) {
  return std::ranges::any_of(chain, [](const Transform& step) { return std::holds_alternative<Spline>(step); });
}

std::optional<Chain> exact_inverse(Chain chain) {
  std::ranges::reverse(chain);
  for (Transform& step : chain) {
    if (auto* const spline = std::get_if<Spline>(&step)) {
      spline->is_inverted = !spline->is_inverted;
    } else if (auto* const map = std::get_if<Affine>(&step)) {
      *map = inverse(*map);
    } else {
      return std::nullopt;
    }
  }
  return chain;
}

}  // namespace voxflow
