#include "solver/pyramid/padded_air.h"

#include <algorithm>
#include <cmath>

#include "core/image/background.h"
#include "core/image/hounsfield.h"
#include "core/image/nearest_voxel.h"

namespace voxflow {
namespace {

constexpr std::size_t most_looks = 100'000;
/// Between the 1st and the 99th percentile, in HU.
constexpr float widest_even_air = 50;

/// A sorted sample of what `other` measured where `volume` is padded.
std::vector<float> seen_in_padding(const Volume& volume, const Volume& other) {
  const Affine to_other = other.grid.world_to_index() * volume.grid.index_to_world();
  const Size3& size = volume.grid.size;
  const int step = 1 + static_cast<int>(std::cbrt(volume.voxels().size() / most_looks));
  std::vector<float> seen;
  for (int z = 0; z < size[2]; z += step) {
    for (int y = 0; y < size[1]; y += step) {
      for (int x = 0; x < size[0]; x += step) {
        if (volume.voxels()[(static_cast<std::size_t>(z) * size[1] + y) * size[0] + x] != volume.padding) continue;
        if (const float value = nearest_voxel(other, to_other(Vec3(x, y, z))); std::isfinite(value))
          seen.push_back(value);
      }
    }
  }
  std::ranges::sort(seen);
  return seen;
}

}  // namespace

std::optional<float> padded_air(const Volume& volume, const Volume& other) {
  if (!volume.padding) return std::nullopt;
  const std::vector<float> seen = seen_in_padding(volume, other);
  const std::size_t rare = seen.size() / 100;
  if (!seen.empty() && seen[seen.size() - 1 - rare] - seen[rare] > widest_even_air) return std::nullopt;
  const float air = seen.empty() ? background_of(volume) : seen[seen.size() / 2];
  return air < densest_air ? std::optional(air) : std::nullopt;
}

}  // namespace voxflow
