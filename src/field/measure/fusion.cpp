#include "field/measure/fusion.h"

#include "core/parallel.h"
#include "field/in_blocks.h"
#include "field/measure/vote.h"
#include "ops/basic/transfer.h"
#include "ops/data_term/windows.h"

namespace voxflow {
namespace {

/// In voxels of the finest axis.
constexpr double fusion_window = 1.5;
/// Contrast below this counts as noise.
constexpr double fusion_noise = 0.02;
/// Keeps the weight of a perfect match finite.
constexpr double least_mismatch = 0.01;
constexpr int fusion_power = 2;

/// The two planes that local_moments() takes for the warped image, and the fixed one.
std::pair<Image, Volume> with_trust(const Image& target, const Image& atlas) {
  std::pair<Image, Volume> planes{float_image(target.grid, 2), Volume(target.grid)};
  const std::array warped{planes.first.writable(0), planes.first.writable(1)};
  const std::span<float> fixed = planes.second.writable();
  const std::array given{target.plane(), atlas.plane()};
  for (std::size_t at = 0; at < fixed.size(); ++at) {
    if (!std::isfinite(given[0][at]) || !std::isfinite(given[1][at])) continue;
    fixed[at] = given[0][at];
    warped[0][at] = given[1][at];
    warped[1][at] = 1;
  }
  return planes;
}

Image weights_from(const Image& moments) {
  Image weights = float_image(moments.grid, 1);
  const std::span<float> values = weights.writable();
  for_each_run(values.size(), [&](std::size_t first, std::size_t length) {
    for (std::size_t at = first; at < first + length; ++at) {
      const double trust = std::max(moments.plane(0)[at], 1e-12F);
      const auto mean = [&](int plane) { return moments.plane(plane)[at] / trust; };
      const auto variance = [&](int plane) {
        return std::max(mean(plane + 2) - mean(plane) * mean(plane), 0.0) + fusion_noise * fusion_noise;
      };
      const double correlation = (mean(5) - mean(1) * mean(2)) / std::sqrt(variance(1) * variance(2));
      values[at] = static_cast<float>(std::pow(1 - std::min(correlation, 1.0) + least_mismatch, -fusion_power));
    }
  });
  return weights;
}

}  // namespace

Volume atlas_weights(Device& device, const Volume& target, const Volume& atlas) {
  const Grid& grid = target.grid;
  const int reach = static_cast<int>(gaussian_weights(fusion_window, 1000).size() / 2);
  const BlockNeeds needs{{reach, reach, reach}, 3 + 3 * Windows::moment_planes, Windows::moment_planes};
  return Volume(measured_in_blocks(device, grid, needs, [&](const Box& box) {
    const auto [warped, fixed] = with_trust(part_of(target, box), part_of(atlas, box));
    const Grid own = canonical(fixed.grid);
    const Windows windows(own.size, {fusion_window, (1 / grid.finest_spacing()) * own.spacing}, 1);
    const Planes moments = local_moments(device, upload(device, fixed), upload(device, warped), windows);
    return weights_from(download(device, moments, fixed.grid));
  }));
}

void LabelFusion::add(const LabelMap& labels, const Volume& local, double weight) {
  if (weight == 0) return;
  const std::span<const float> weights = local.voxels();
  for (std::size_t voxel = 0; voxel < weights.size(); ++voxel) {
    const std::int64_t id = labels.ids[labels.indices[voxel]];
    std::size_t at = voxel;
    while (votes_[at].weight > 0 && votes_[at].id != id) {
      if (votes_[at].next == 0) {
        votes_[at].next = votes_.size();
        votes_.emplace_back();
      }
      at = votes_[at].next;
    }
    votes_[at].id = id;
    votes_[at].weight += weight * weights[voxel];
  }
  merge_ids(labels.ids, ids_);
}

Image LabelFusion::result() const {
  Election election(grid_, ids_);
  std::vector<std::int32_t> leaders;
  for (std::size_t voxel = 0; voxel < grid_.voxels(); ++voxel) {
    double most = -1;
    for (const Votes* votes = &votes_[voxel]; votes != nullptr;
         votes = votes->next == 0 ? nullptr : &votes_[votes->next]) {
      if (votes->weight > most) leaders.clear();
      if (votes->weight >= most) leaders.push_back(election.candidate(votes->id));
      most = std::max(most, votes->weight);
    }
    election.declare(leaders, voxel, voxel + 1);
  }
  return election.result();
}

}  // namespace voxflow
