#pragma once

#include <filesystem>

#include "core/chain.h"
#include "core/image/image.h"
#include "core/numerics/moments.h"
#include "device/device.h"

namespace voxflow {

struct LabelMap {
  Grid grid;
  std::vector<std::int64_t> ids;      ///< The background's 0, and then the others in rising order.
  std::vector<std::int32_t> indices;  ///< For each voxel, the index of its id in `ids`.

  /// Zero if there is no such id.
  std::int32_t index_of(std::int64_t id) const;
};

/// NaN is background. Throws a DataError about `file` unless the image is one volume of whole numbers.
LabelMap to_label_map(const Image& image, const std::filesystem::path& file);

/// In 32-bit integers, or in 64 if the ids need them.
Image image_of_ids(const LabelMap& labels);

/// The labels nearest to chain(x), for each voxel x of `grid`. It keeps all `ids`, even those that no voxel has now.
LabelMap warp_labels(Device& device, const Chain& chain, const LabelMap& labels, const Grid& grid);

/// For each of the map's ids; `values` lie on its grid.
std::vector<Moments> moments_by_label(const LabelMap& labels, std::span<const float> values);

/// For each of the map's ids.
std::vector<std::size_t> voxels_by_label(const LabelMap& labels);

}  // namespace voxflow
