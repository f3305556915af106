#include "io/padding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace voxflow {
namespace {

constexpr float air = -1000;
constexpr float far_below_air = -1500;
constexpr float clear_gap = 400;

template <typename Predicate>
std::size_t count(std::span<const float> voxels, Predicate predicate) {
  return std::count_if(voxels.begin(), voxels.end(), predicate);
}

bool varies_above(std::span<const float> voxels, float floor) {
  const auto is_above = [=](float value) { return value > floor && std::isfinite(value); };
  const auto first = std::find_if(voxels.begin(), voxels.end(), is_above);
  return std::any_of(first, voxels.end(), [&](float value) { return is_above(value) && value != *first; });
}

}  // namespace

std::optional<float> find_padding(std::span<const float> voxels, std::optional<float> declared) {
  // Scanners clip real air to the same value when they pad at that level, and such padding does no harm.
  if (declared && std::abs(*declared - air) > 50 &&
      std::find(voxels.begin(), voxels.end(), *declared) != voxels.end()) {
    return declared;
  }
  // Counting is vectorised and a minimum is not, so most volumes leave here quickly.
  if (count(voxels, [](float value) { return value <= far_below_air; }) == 0) return std::nullopt;
  float lowest = far_below_air;
  for (const float value : voxels) {
    if (value < lowest && value >= std::numeric_limits<float>::lowest()) lowest = value;
  }
  const std::size_t padded = count(voxels, [=](float value) { return value == lowest; });
  // Resampling leaves a thin rim of values in between.
  const std::size_t near = count(voxels, [=](float value) { return value < lowest + clear_gap && value > lowest; });
  const bool stands_apart = padded > voxels.size() / 1000 && near <= padded / 10;
  return stands_apart && varies_above(voxels, lowest) ? std::optional(lowest) : std::nullopt;
}

}  // namespace voxflow
