#include "field/measure/label_map.h"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/geometry/same_grid.h"
#include "field/apply.h"

namespace voxflow {
namespace {

template <typename Pixel>
std::int64_t label_id(Pixel value, const std::filesystem::path& file) {
  if constexpr (std::is_integral_v<Pixel>) {
    if (std::in_range<std::int64_t>(value)) return value;
  } else {
    if (std::isnan(value)) return 0;
    if (value == std::rint(value) && std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  }
  throw DataError(file, fmt::format("is not a label map: it holds {}, but ids are whole numbers below 2^63", value));
}

void sort_label_ids(LabelMap& labels) {
  const std::vector<std::int64_t> as_met = labels.ids;
  std::sort(labels.ids.begin() + 1, labels.ids.end());
  std::vector<std::int32_t> sorted_index(as_met.size());
  std::ranges::transform(as_met, sorted_index.begin(), [&](std::int64_t id) { return labels.index_of(id); });
  for (std::int32_t& index : labels.indices) index = sorted_index[index];
}

}  // namespace

std::int32_t LabelMap::index_of(std::int64_t id) const {
  const auto found = std::lower_bound(ids.begin() + 1, ids.end(), id);
  return found != ids.end() && *found == id ? static_cast<std::int32_t>(found - ids.begin()) : 0;
}

LabelMap to_label_map(const Image& image, const std::filesystem::path& file) {
  if (image.frames * image.channels > 1) {
    throw DataError(file, fmt::format("is not a label map: it has {} values for each voxel, not one",
                                      image.frames * image.channels));
  }
  LabelMap labels{image.grid, {0}, std::vector<std::int32_t>(image.grid.voxels())};
  std::unordered_map<std::int64_t, std::int32_t> known{{0, 0}};
  const Pixels pixels = image.volume();
  visit_pixel_type(image.type, [&]<typename Pixel>(Pixel previous) {
    std::int32_t index = 0;
    for (std::size_t voxel = 0; voxel < labels.indices.size(); ++voxel) {
      if (const auto value = pixels.get<Pixel>(voxel); value != previous) {
        const auto [entry, is_new] = known.try_emplace(label_id(value, file), labels.ids.size());
        if (is_new) labels.ids.push_back(entry->first);
        index = entry->second;
        previous = value;
      }
      labels.indices[voxel] = index;
    }
  });
  sort_label_ids(labels);
  return labels;
}

Image image_of_ids(const LabelMap& labels) {
  const bool is_narrow = std::ranges::all_of(labels.ids, [](std::int64_t id) { return std::in_range<int>(id); });
  Image image = allocate_image({labels.grid, is_narrow ? PixelType::int32 : PixelType::int64});
  const Pixels ids = image.volume();
  for (std::size_t voxel = 0; voxel < labels.indices.size(); ++voxel) {
    const std::int64_t id = labels.ids[labels.indices[voxel]];
    if (is_narrow) {
      ids.set(voxel, static_cast<std::int32_t>(id));
    } else {
      ids.set(voxel, id);
    }
  }
  return image;
}

LabelMap warp_labels(Device& device, const Chain& chain, const LabelMap& labels, const Grid& grid) {
  if (chain.empty() && grid_difference(labels.grid, grid).empty()) return {grid, labels.ids, labels.indices};
  const Image indices = allocate_image({labels.grid, PixelType::int32});
  std::memcpy(indices.data.get(), labels.indices.data(), labels.indices.size() * sizeof(std::int32_t));
  const Applied applied =
      apply_chain(device, chain, indices, grid, {.interpolation = Interpolation::Nearest, .fill = 0});
  LabelMap warped{grid, labels.ids, std::vector<std::int32_t>(grid.voxels())};
  std::memcpy(warped.indices.data(), applied.image.data.get(), warped.indices.size() * sizeof(std::int32_t));
  return warped;
}

std::vector<Moments> moments_by_label(const LabelMap& labels, std::span<const float> values) {
  std::vector<Moments> moments(labels.ids.size());
  for (std::size_t voxel = 0; voxel < values.size(); ++voxel) moments[labels.indices[voxel]].add(values[voxel]);
  return moments;
}

std::vector<std::size_t> voxels_by_label(const LabelMap& labels) {
  std::vector<std::size_t> counts(labels.ids.size());
  for (const std::int32_t index : labels.indices) ++counts[index];
  return counts;
}

}  // namespace voxflow
