#include "file_jobs/measure_inputs.h"

#include "field/points.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "jobs/transforms.h"

namespace voxflow {

Outputs measure_outputs(FileList images, const FileList& others, const FileList& inputs) {
  std::erase(images, std::filesystem::path());
  for (const std::filesystem::path& image : images) check_image_name(image, Content::scalars);
  images.insert(images.end(), others.begin(), others.end());
  std::erase(images, std::filesystem::path());
  return {images, inputs};
}

Named<LabelMap> read_labels(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn) {
  return {to_label_map(read_image(file, reading, warn), file), file};
}

Named<LabelMap> read_mask(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn) {
  const Volume volume = read_volume(file, reading, warn);
  LabelMap mask{volume.grid, {0, 1}, std::vector<std::int32_t>(volume.voxels().size())};
  std::ranges::transform(volume.voxels(), mask.indices.begin(),
                         [](float value) { return value != 0 && std::isfinite(value); });
  return {std::move(mask), file};
}

Transform read_as_one_on(const std::filesystem::path& file, const std::optional<Grid>& grid,
                         const std::string& grid_setting, const Warn& warn) {
  Chain chain = read_chain({file}, warn);
  if (!has_spline(chain)) return as_one(std::move(chain), file);
  if (!grid)
    throw UsageError(file.string() + " holds a B-spline, which has no grid; name an image with " + grid_setting);
  try {
    check_coverage(chain, *grid, warn, grid_setting);
    return sample_chain(chain, *grid);
  } catch (const DataError& error) {
    throw DataError(file, error.what());
  }
}

Named<Chain> read_named_chain(const FileList& files, const Warn& warn) {
  return {read_chain(files, warn), files.empty() ? "" : files[0]};
}

}  // namespace voxflow
