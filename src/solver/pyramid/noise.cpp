#include "solver/pyramid/noise.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {
namespace {

constexpr int fine_sites = 4096;
constexpr int box_sites = 1024;
/// White noise gives 1. The benchmark's pairs give 1.8 or more, as resampling or fine texture colours them.
constexpr double most_colour = 1.4;
/// The median site's power over the mean. Even noise gives 0.45, and the edges of a clean volume next to nothing.
constexpr double least_evenness = 0.05;
constexpr int widest_box = 8;
/// Chance alone makes a sample's structure this large a share of its noise.
constexpr double chance_structure = 0.15;

/// Boxes of voxels, scattered through a volume. An axis that is too short for them keeps a single voxel.
class BoxSampler {
 public:
  BoxSampler(const CanonicalVoxels& voxels, int side) : voxels_(voxels) {
    for (int axis = 0; axis < 3; ++axis) sides_[axis] = voxels.grid().size[axis] >= side ? side : 1;
  }

  const Size3& sides() const { return sides_; }

  /// Calls `visit(voxel within the box, value)`. False if a voxel is missing, or all are alike, as in a blank.
  template <typename Visit>
  bool visit_box(int number, Visit visit) const {
    Size3 first = voxels_.scattered(number);
    for (int axis = 0; axis < 3; ++axis)
      first[axis] = std::clamp(first[axis] - sides_[axis] / 2, 0, voxels_.grid().size[axis] - sides_[axis]);
    const float corner = voxels_.at(first);
    bool varies = false;
    for (int z = 0; z < sides_[2]; ++z) {
      for (int y = 0; y < sides_[1]; ++y) {
        for (int x = 0; x < sides_[0]; ++x) {
          const float value = voxels_.at({first[0] + x, first[1] + y, first[2] + z});
          if (!std::isfinite(value)) return false;
          varies = varies || value != corner;
          visit(Size3{x, y, z}, static_cast<double>(value) - corner);
        }
      }
    }
    return varies;
  }

 private:
  const CanonicalVoxels& voxels_;
  Size3 sides_{};
};

struct FinestDetail {
  double variance = 0;  ///< If it is white noise.
  double colour = INFINITY;
  double evenness = 0;
  double range = 0;
  double varying_share = 0;
};

/// A second difference along every axis at once leaves little but noise (Immerkær, 1996). A fourth difference along a
/// single axis shows the same power only if the detail is white; the ratio is its colour.
FinestDetail finest_detail(const CanonicalVoxels& voxels) {
  const Size3& size = voxels.grid().size;
  Size3 reach;
  for (int axis = 0; axis < 3; ++axis) reach[axis] = size[axis] >= 5 ? 1 : 0;
  const int axes = reach[0] + reach[1] + reach[2];
  if (axes < 2) return {};
  double corner_power = 0;
  double axial_power = 0;
  std::vector<float> values;
  std::vector<double> powers;
  for (int site = 0; site < fine_sites; ++site) {
    Size3 center = voxels.scattered(site);
    for (int axis = 0; axis < 3; ++axis)
      center[axis] = std::clamp(center[axis], 2 * reach[axis], size[axis] - 1 - 2 * reach[axis]);
    const auto at = [&](const Size3& step) -> double {
      return voxels.at({center[0] + step[0], center[1] + step[1], center[2] + step[2]});
    };
    const double middle = at({});
    double corner = 0;
    for (int z = -reach[2]; z <= reach[2]; ++z) {
      for (int y = -reach[1]; y <= reach[1]; ++y) {
        for (int x = -reach[0]; x <= reach[0]; ++x)
          corner += (at({x, y, z}) - middle) * (x == 0 ? 1 : -0.5) * (y == 0 ? 1 : -0.5) * (z == 0 ? 1 : -0.5);
      }
    }
    double axial = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto both_sides = [&](int distance) {
        Size3 ahead{};
        Size3 behind{};
        ahead[axis] = distance * reach[axis];
        behind[axis] = -ahead[axis];
        return at(ahead) + at(behind);
      };
      axial += std::pow(both_sides(2) - 4 * both_sides(1) + 6 * middle, 2);
    }
    if (!std::isfinite(corner + axial) || (corner == 0 && axial == 0)) continue;
    corner_power += powers.emplace_back(corner * corner / std::pow(1.5, axes));
    axial_power += axial / (70 * axes);
    values.push_back(static_cast<float>(middle));
  }
  if (corner_power == 0) return {};
  std::ranges::sort(values);
  const auto median = powers.begin() + std::ssize(powers) / 2;
  std::ranges::nth_element(powers, median);
  const std::size_t clipped = values.size() / 1000;
  const auto count = static_cast<double>(values.size());
  return {corner_power / count, axial_power / corner_power, *median * count / corner_power,
          values[values.size() - 1 - clipped] - values[clipped], count / fine_sites};
}

/// The power of the differences between neighbouring boxes of this side, scaled so that white noise gives its
/// variance. The sum over all sites is shared by those that vary at the finest scale, so that blanks do not dilute it.
double box_power(const CanonicalVoxels& voxels, int side, double varying_share) {
  const BoxSampler sampler(voxels, 2 * side);
  const Size3& sides = sampler.sides();
  const auto axes = static_cast<double>(std::ranges::count(sides, 2 * side));
  if (axes == 0) return 0;
  double sum = 0;
  for (int site = 0; site < box_sites; ++site) {
    Vec3 halves;
    const auto add = [&](const Size3& at, double value) {
      for (int axis = 0; axis < 3; ++axis) {
        if (sides[axis] > 1) halves[axis] += at[axis] < side ? value : -value;
      }
    };
    if (sampler.visit_box(site, add)) sum += dot(halves, halves);
  }
  return sum / (varying_share * box_sites * axes * static_cast<double>(voxel_count(sides)));
}

double grain_of(const CanonicalVoxels& voxels, const FinestDetail& detail) {
  double finer_ratio = 0;
  for (int side = 1; side <= widest_box; side *= 2) {
    const double ratio =
        std::max(box_power(voxels, side, detail.varying_share) / detail.variance - 1, chance_structure);
    // Between two sides, the ratio of structure to noise grows about as a power.
    if (ratio >= 1) return side == 1 ? 1 : side * std::exp2(-std::log(ratio) / std::log(ratio / finer_ratio));
    finer_ratio = ratio;
  }
  return 0;
}

std::optional<Noise> white_noise_of(const Volume& volume) {
  const CanonicalVoxels voxels(volume);
  const FinestDetail detail = finest_detail(voxels);
  if (detail.colour > most_colour || detail.evenness < least_evenness || detail.range == 0) return std::nullopt;
  const double grain = grain_of(voxels, detail);
  // What is white at every scale is the structure itself, as in a speckle pattern.
  if (grain == 0) return std::nullopt;
  return Noise{std::sqrt(detail.variance) / detail.range, grain};
}

}  // namespace

std::optional<Noise> estimate_noise(const Pair& pair) {
  std::array<std::optional<Noise>, 2> found;
  parallel_for(2, [&](std::size_t side) { found[side] = white_noise_of(side == 0 ? pair.fixed : pair.moving); });
  const Noise fixed = found[0].value_or(Noise{});
  const Noise moving = found[1].value_or(Noise{});
  const Noise worse{std::max(fixed.share, moving.share), std::max(fixed.grain, moving.grain)};
  return (found[0] && found[1]) || worse.is_heavy() ? std::optional(worse) : std::nullopt;
}

}  // namespace voxflow
