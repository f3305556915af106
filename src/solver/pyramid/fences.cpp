#include "solver/pyramid/fences.h"

#include <algorithm>
#include <cfloat>

#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {
namespace {

constexpr int fence_samples = 1024;
/// The bulk is all but this share at each end.
constexpr double tail_share = 0.05;
/// In widths of the bulk. Bone in CT, and fat in MR, lie within two.
constexpr double fence_distance = 4;
/// In voxels; beyond the grain of noise, and within the size of an organ.
constexpr int neighbour_distance = 3;
constexpr double least_correlation = 0.3;

struct Neighbours {
  float first;
  float second;
};

std::vector<Neighbours> sample_neighbours(const CanonicalVoxels& volume) {
  const Size3& size = volume.grid().size;
  const auto longest = std::ranges::max_element(size) - size.begin();
  // Nearly every read misses the cache, and only in a tight loop do the misses overlap.
  std::vector<std::array<Size3, 2>> places(fence_samples);
  for (int number = 0; auto& [first, second] : places) {
    first = second = volume.scattered(number++);
    second[longest] = (first[longest] + neighbour_distance) % size[longest];
  }
  std::vector<Neighbours> sample(fence_samples);
  std::ranges::transform(places, sample.begin(), [&](const std::array<Size3, 2>& place) {
    return Neighbours{volume.at(place[0]), volume.at(place[1])};
  });
  std::erase_if(sample,
                [](const Neighbours& pair) { return !std::isfinite(pair.first) || !std::isfinite(pair.second); });
  return sample;
}

bool shows_structure(const std::vector<Neighbours>& sample, double low, double high) {
  double sum = 0;
  double squares = 0;
  double products = 0;
  for (const Neighbours& pair : sample) {
    const double first = std::clamp<double>(pair.first, low, high) - low;
    const double second = std::clamp<double>(pair.second, low, high) - low;
    sum += (first + second) / 2;
    squares += (first * first + second * second) / 2;
    products += first * second;
  }
  const double of_mean = sum * sum / static_cast<double>(sample.size());
  return products - of_mean > least_correlation * (squares - of_mean);
}

}  // namespace

Fences fences_of(const Volume& volume) {
  std::vector<Neighbours> sample = sample_neighbours(CanonicalVoxels(volume));
  if (sample.empty()) return {};
  const auto at_share = [&](double share) -> double {
    const auto place = sample.begin() + std::lround(share * static_cast<double>(sample.size() - 1));
    std::ranges::nth_element(sample, place, {}, &Neighbours::first);
    return place->first;
  };
  const double low = at_share(tail_share);
  const double high = at_share(1 - tail_share);
  if (!shows_structure(sample, low, high)) return {};
  const double distance = fence_distance * (high - low);
  return {static_cast<float>(std::max<double>(low - distance, -FLT_MAX)),
          static_cast<float>(std::min<double>(high + distance, FLT_MAX))};
}

}  // namespace voxflow
