#include "file_jobs/measure_inputs.h"

#include <fmt/core.h>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "field/compose.h"
#include "io/image/write.h"

namespace voxflow {

Outputs measure_outputs(FileList images, const std::filesystem::path& text, const FileList& inputs) {
  std::erase(images, std::filesystem::path());
  for (const std::filesystem::path& image : images) check_image_name(image);
  if (!text.empty()) images.push_back(text);
  return {images, inputs};
}

LabelMap read_labels(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn) {
  return to_label_map(read_image(file, reading, warn), file);
}

LabelMap read_mask(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn) {
  const Volume volume = read_volume(file, reading, warn);
  LabelMap mask{volume.grid, {0, 1}, std::vector<std::int32_t>(volume.voxels().size())};
  std::ranges::transform(volume.voxels(), mask.places.begin(),
                         [](float value) { return value != 0 && std::isfinite(value); });
  return mask;
}

LabelMap on_field_grid(Device& device, const LabelMap& stored, const Grid& grid, const std::filesystem::path& file) {
  LabelMap labels = warp_labels(device, {}, stored, grid);
  if (voxels_by_label(labels)[0] == grid.voxels()) {
    throw DataError(file, fmt::format("has only zeros on the field's grid; it spans {}, and the field {}",
                                      describe_extent(stored.grid), describe_extent(grid)));
  }
  return labels;
}

Field as_field_on(Device& device, Chain chain, const Grid& grid) {
  Field* field = chain.size() == 1 ? std::get_if<Field>(chain.data()) : nullptr;
  if (field == nullptr || !grid_difference(field->grid, grid).empty()) return compose_chain(device, chain, grid);
  field->grid = grid;
  return std::move(*field);
}

}  // namespace voxflow
