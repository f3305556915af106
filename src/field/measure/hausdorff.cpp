#include "field/measure/hausdorff.h"

#include <climits>

#include "ops/basic/transfer.h"
#include "ops/measure/distance.h"

namespace voxflow {
namespace {

using Surface = std::vector<Size3>;

/// For each label but the background, its voxels that share a face with another label or with the grid's end.
std::vector<Surface> label_surfaces(const LabelMap& labels) {
  const Size3& size = labels.grid.size;
  const std::array<std::ptrdiff_t, 3> stride{1, size[0], std::ptrdiff_t{size[0]} * size[1]};
  const auto is_exposed = [&](const std::int32_t* place, const Size3& at) {
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] == 1) continue;
      if (at[axis] == 0 || at[axis] == size[axis] - 1) return true;
      if (place[-stride[axis]] != *place || place[stride[axis]] != *place) return true;
    }
    return labels.places.size() == 1;
  };
  std::vector<Surface> surfaces(labels.ids.size());
  const std::int32_t* place = labels.places.data();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++place) {
        if (*place != 0 && is_exposed(place, {x, y, z})) surfaces[*place].push_back({x, y, z});
      }
    }
  }
  return surfaces;
}

/// The voxels around two surfaces.
struct SurfaceBox {
  SurfaceBox(const Surface& one, const Surface& other, const Vec3& spacing) : grid{.spacing = spacing} {
    Size3 last{};
    for (const Surface* surface : {&one, &other}) {
      for (const Size3& voxel : *surface) {
        for (int axis = 0; axis < 3; ++axis) {
          first[axis] = std::min(first[axis], voxel[axis]);
          last[axis] = std::max(last[axis], voxel[axis]);
        }
      }
    }
    for (int axis = 0; axis < 3; ++axis) grid.size[axis] = last[axis] - first[axis] + 1;
  }

  std::size_t index_of(const Size3& voxel) const {
    const std::size_t slice = voxel[2] - first[2];
    return (slice * grid.size[1] + voxel[1] - first[1]) * grid.size[0] + voxel[0] - first[0];
  }

  Size3 first{INT_MAX, INT_MAX, INT_MAX};
  Grid grid;
};

/// Linear between the two nearest ranks.
double percentile_95(std::vector<double> values) {
  std::ranges::sort(values);
  const double rank = 0.95 * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], rank - below);
}

double directed_distance_95(Device& device, const SurfaceBox& box, const Surface& from, const Surface& to) {
  Volume seeds{box.grid, std::vector<float>(box.grid.voxels(), INFINITY)};
  for (const Size3& voxel : to) seeds.voxels[box.index_of(voxel)] = 0;
  const Planes squares = device.allocate(box.grid.size, 1);
  squared_distances(device, upload(device, seeds), box.grid.spacing, squares);
  const std::vector<float> found = std::move(download(device, squares, box.grid)[0]);
  std::vector<double> distances(from.size());
  std::ranges::transform(from, distances.begin(),
                         [&](const Size3& voxel) { return std::sqrt(double{found[box.index_of(voxel)]}); });
  return percentile_95(std::move(distances));
}

}  // namespace

std::vector<double> hausdorff_95(Device& device, const LabelMap& first, const LabelMap& second,
                                 const std::vector<std::int64_t>& ids) {
  const std::vector<Surface> of_first = label_surfaces(first);
  const std::vector<Surface> of_second = label_surfaces(second);
  std::vector<double> distances(ids.size(), NAN);
  for (std::size_t label = 0; label < ids.size(); ++label) {
    const Surface& one = of_first[first.place_of(ids[label])];
    const Surface& other = of_second[second.place_of(ids[label])];
    if (one.empty() || other.empty()) continue;
    const SurfaceBox box(one, other, first.grid.spacing);
    distances[label] =
        std::max(directed_distance_95(device, box, one, other), directed_distance_95(device, box, other, one));
  }
  return distances;
}

}  // namespace voxflow
