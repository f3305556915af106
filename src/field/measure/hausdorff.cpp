#include "field/measure/hausdorff.h"

#include "core/numerics/percentile.h"
#include "core/parallel.h"
#include "field/measure/kd_tree.h"

namespace voxflow {
namespace {

using Surface = std::vector<Size3>;

/// For each label but the background, its voxels that share a face with another label or with the grid's end.
std::vector<Surface> label_surfaces(const LabelMap& labels) {
  const Size3& size = labels.grid.size;
  const std::array<std::ptrdiff_t, 3> stride{1, size[0], std::ptrdiff_t{size[0]} * size[1]};
  const auto is_exposed = [&](const std::int32_t* index, const Size3& at) {
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] == 1) continue;
      if (at[axis] == 0 || at[axis] == size[axis] - 1) return true;
      if (index[-stride[axis]] != *index || index[stride[axis]] != *index) return true;
    }
    return labels.indices.size() == 1;
  };
  std::vector<Surface> surfaces(labels.ids.size());
  const std::int32_t* index = labels.indices.data();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++index) {
        if (*index != 0 && is_exposed(index, {x, y, z})) surfaces[*index].push_back({x, y, z});
      }
    }
  }
  return surfaces;
}

}  // namespace

std::vector<double> hausdorff_95(const LabelMap& first, const LabelMap& second, const std::vector<std::int64_t>& ids) {
  const std::vector<Surface> of_first = label_surfaces(first);
  const std::vector<Surface> of_second = label_surfaces(second);
  std::vector<double> distances(ids.size(), NAN);
  parallel_for(ids.size(), [&](std::size_t label) {
    const Surface& one = of_first[first.index_of(ids[label])];
    const Surface& other = of_second[second.index_of(ids[label])];
    if (one.empty() || other.empty()) return;
    const auto from = [&](const Surface& start, const Surface& end) {
      std::vector<double> lengths = nearest_distances(start, end, first.grid.spacing);
      return percentile_of(lengths, 95);
    };
    distances[label] = std::max(from(one, other), from(other, one));
  });
  return distances;
}

}  // namespace voxflow
