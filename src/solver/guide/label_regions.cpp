#include "solver/guide/label_regions.h"

#include <algorithm>
#include <map>

namespace voxflow {
namespace {

struct IndexSums {
  std::array<std::size_t, 3> along{};
  std::size_t voxels = 0;

  Vec3 centre(const Grid& grid) const {
    return grid.index_to_world()((1 / static_cast<double>(voxels)) * Vec3(along[0], along[1], along[2]));
  }
};

std::vector<IndexSums> index_sums(const LabelMap& map) {
  std::vector<IndexSums> sums(map.ids.size());
  const Size3& size = map.grid.size;
  const std::int32_t* index = map.indices.data();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++index) {
        if (*index == 0) continue;
        IndexSums& sum = sums[*index];
        sum = {{sum.along[0] + x, sum.along[1] + y, sum.along[2] + z}, sum.voxels + 1};
      }
    }
  }
  return sums;
}

/// For each label, how many faces of voxels it shares with each that it touches.
using Borders = std::vector<std::map<int, std::size_t>>;

/// `ranks` has each index's place among the shared labels, or −1.
void add_borders(const LabelMap& map, const std::vector<int>& ranks, Borders& borders) {
  const Size3& size = map.grid.size;
  const auto count = [&](std::int32_t one, std::int32_t other) {
    if (one == other || ranks[one] < 0 || ranks[other] < 0) return;
    ++borders[ranks[one]][ranks[other]];
    ++borders[ranks[other]][ranks[one]];
  };
  const std::int32_t* index = map.indices.data();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++index) {
        if (*index == 0) continue;
        if (x > 0) count(*index, index[-1]);
        if (y > 0) count(*index, index[-size[0]]);
        if (z > 0) count(*index, index[-std::ptrdiff_t{size[0]} * size[1]]);
      }
    }
  }
}

}  // namespace

std::vector<SharedLabel> shared_labels(const LabelMaps& maps) {
  const auto& [fixed, moving] = maps;
  const std::vector<IndexSums> of_fixed = index_sums(fixed);
  const std::vector<IndexSums> of_moving = index_sums(moving);
  std::vector<SharedLabel> labels;
  for (std::int32_t index = 1; index < std::ssize(fixed.ids); ++index) {
    const std::int32_t other = moving.index_of(fixed.ids[index]);
    if (other == 0 || of_fixed[index].voxels == 0 || of_moving[other].voxels == 0) continue;
    labels.push_back({{index, other}, {of_fixed[index].centre(fixed.grid), of_moving[other].centre(moving.grid)}});
  }
  std::ranges::stable_sort(labels, std::greater{},
                           [&](const SharedLabel& label) { return of_fixed[label.index[0]].voxels; });
  return labels;
}

LandmarkPairs centres_of(const std::vector<SharedLabel>& labels) {
  LandmarkPairs centres;
  for (const SharedLabel& label : labels) {
    centres.fixed.push_back(label.centre[0]);
    centres.moving.push_back(label.centre[1]);
  }
  return centres;
}

// Greedily, with the largest labels first.
std::array<std::vector<float>, 2> label_colours(const LabelMaps& maps, int count) {
  const std::vector<SharedLabel> labels = shared_labels(maps);
  Borders borders(labels.size());
  for (int side = 0; side < 2; ++side) {
    std::vector<int> ranks(maps[side].ids.size(), -1);
    for (int rank = 0; rank < std::ssize(labels); ++rank) ranks[labels[rank].index[side]] = rank;
    add_borders(maps[side], ranks, borders);
  }
  std::array colours{std::vector<float>(maps[0].ids.size()), std::vector<float>(maps[1].ids.size())};
  std::vector<int> chosen(labels.size());
  for (int rank = 0; rank < std::ssize(labels); ++rank) {
    // For each colour: the faces that it would hide, and how near its nearest label lies.
    std::vector<std::pair<std::size_t, double>> harm(count);
    for (const auto& [other, faces] : borders[rank]) {
      if (other < rank) harm[chosen[other]].first += faces;
    }
    for (int other = 0; other < rank; ++other) {
      const Vec3 apart = labels[rank].centre[0] - labels[other].centre[0];
      harm[chosen[other]].second = std::max(harm[chosen[other]].second, 1 / (dot(apart, apart) + 1e-30));
    }
    chosen[rank] = static_cast<int>(std::ranges::min_element(harm) - harm.begin());
    for (int side = 0; side < 2; ++side) colours[side][labels[rank].index[side]] = static_cast<float>(chosen[rank] + 1);
  }
  return colours;
}

}  // namespace voxflow
