#include "solver/guide/bodies.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.h"
#include "solver/guide/marks.h"

namespace voxflow {
namespace {

/// All bodies share so many points by their volumes, but each gets the fewer if it has that many voxels.
constexpr std::size_t shared_points = 8192;
constexpr std::size_t fewest_body_points = 64;

Size3 index_of_voxel(const Size3& size, std::size_t at) {
  return {static_cast<int>(at % size[0]), static_cast<int>(at / size[0] % size[1]),
          static_cast<int>(at / size[0] / size[1])};
}

/// Gives `number` to the voxel `first` and all that it reaches.
void flood(const Volume& mask, std::size_t first, float number, float* numbers) {
  const Size3& size = mask.grid.size;
  const float* const values = mask.voxels().data();
  std::vector<std::size_t> open{first};
  numbers[first] = number;
  while (!open.empty()) {
    const auto [low, count] = grown({index_of_voxel(size, open.back()), {1, 1, 1}}, {1, 1, 1}, size);
    open.pop_back();
    for (std::size_t z = low[2], end_z = z + count[2]; z < end_z; ++z) {
      for (std::size_t y = low[1], end_y = y + count[1]; y < end_y; ++y) {
        for (std::size_t at = (z * size[1] + y) * size[0] + low[0], end = at + count[0]; at < end; ++at) {
          if (numbers[at] != 0 || values[at] != values[first]) continue;
          numbers[at] = number;
          open.push_back(at);
        }
      }
    }
  }
}

std::vector<std::vector<Vec3>> spread_points(const Volume& numbers, std::size_t bodies) {
  const std::span<const float> of_voxel = numbers.voxels();
  std::vector<std::size_t> voxels(bodies + 1);
  for (const float number : of_voxel) ++voxels[static_cast<std::size_t>(number)];
  const double share = shared_points / static_cast<double>(of_voxel.size() - voxels[0] + 1);
  std::vector<std::vector<Vec3>> points(bodies + 1);
  std::vector<double> phases(bodies + 1);
  const Affine to_world = numbers.grid.index_to_world();
  for (std::size_t at = 0; at < of_voxel.size(); ++at) {
    const auto body = static_cast<std::size_t>(of_voxel[at]);
    if (body == 0) continue;
    // Steps of the golden ratio cannot fall in with the length of a row.
    phases[body] = std::fmod(phases[body] + std::numbers::phi, 1);
    if (phases[body] >= std::max(share, fewest_body_points / static_cast<double>(voxels[body]))) continue;
    const auto [x, y, z] = index_of_voxel(numbers.grid.size, at);
    points[body].push_back(to_world(Vec3(x, y, z)));
  }
  return points;
}

}  // namespace

Bodies find_bodies(const Volume& mask) {
  Volume numbers(mask.grid);
  float* const target = numbers.writable().data();
  const float* const values = mask.voxels().data();
  std::size_t count = 0;
  for (std::size_t at = 0, end = mask.grid.voxels(); at < end; ++at) {
    if (values[at] == 0 || target[at] != 0) continue;
    // Floats number no more.
    if (++count > 1 << 24) throw DataError("the rigid mask falls into millions of bodies");
    flood(mask, at, static_cast<float>(count), target);
  }
  numbers = widened(numbers);
  return {numbers, spread_points(numbers, count)};
}

}  // namespace voxflow
