#include "jobs/label_statistics.h"

#include <fmt/core.h>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/numerics/percentile.h"
#include "core/text/spelling.h"
#include "field/apply.h"

namespace voxflow {
namespace {

void check_percents(const std::vector<double>& percents) {
  for (const double percent : percents) {
    if (!(percent >= 0 && percent <= 100) || std::ranges::count(percents, percent) > 1)
      throw UsageError(setting("percentiles") + " must be different numbers from 0 to 100");
  }
}

/// NaN where the image has no voxel.
Image at_label_voxels(Device& device, const Named<Image>& image, const Named<LabelMap>& labels) {
  if (grid_difference(image.grid, labels.grid).empty()) return image;
  if (!overlap(labels.grid, image.grid, {})) {
    throw DataError(image.name, fmt::format("spans {}, and does not meet {}, which spans {}",
                                            describe_extent(image.grid), labels.name, describe_extent(labels.grid)));
  }
  const bool fits_floats = image.type == PixelType::float32 || pixel_bytes(image.type) <= 2;
  return apply_chain(device, {}, image, labels.grid,
                     {same_voxels(image.grid, labels.grid) ? Interpolation::Nearest : Interpolation::Linear,
                      fits_floats ? PixelType::float32 : PixelType::float64, NAN})
      .image;
}

/// For each of the map's ids, the values that are not missing. The background gets none.
std::vector<std::vector<double>> values_by_label(const LabelMap& labels, const Pixels& pixels,
                                                 std::optional<float> padding) {
  std::vector<std::vector<double>> values(labels.ids.size());
  visit_pixel_type(pixels.type, [&]<typename Pixel>(Pixel) {
    for (std::size_t voxel = 0; voxel < labels.indices.size(); ++voxel) {
      if (labels.indices[voxel] == 0) continue;
      const auto value = static_cast<double>(pixels.get<Pixel>(voxel));
      if (std::isfinite(value) && value != padding) values[labels.indices[voxel]].push_back(value);
    }
  });
  return values;
}

void append_statistics(std::vector<Value>& row, std::vector<double>& values, double voxel_volume,
                       const std::vector<double>& percents) {
  Moments moments;
  for (const double value : values) moments.add(value);
  row.insert(row.end(), {static_cast<std::int64_t>(values.size()), moments.mean(), moments.deviation(), moments.least(),
                         moments.greatest(), moments.mean() * voxel_volume * static_cast<double>(values.size())});
  for (const double percent : percents) row.emplace_back(percentile_of(values, percent));
}

}  // namespace

MeasureTable label_volumes(const LabelMap& labels) {
  const std::vector<std::size_t> voxels = voxels_by_label(labels);
  MeasureTable table{{"label", "voxels", "volume_mm3"}};
  for (std::size_t at = 1; at < voxels.size(); ++at)
    table.rows.push_back(
        {labels.ids[at], static_cast<std::int64_t>(voxels[at]), labels.grid.voxel_volume() * voxels[at]});
  return table;
}

MeasureTable label_statistics(Device& device, const Named<LabelMap>& labels, const Named<Image>& image,
                              const std::vector<double>& percents, const Warn& warn) {
  check_percents(percents);
  const MeasureTable volumes = label_volumes(labels);
  MeasureTable table{volumes.columns};
  if (image.frames > 1) table.columns.emplace_back("frame");
  if (image.channels > 1) table.columns.emplace_back("channel");
  table.columns.insert(table.columns.end(), {"measured_voxels", "mean", "sd", "min", "max", "integral"});
  for (const double percent : percents) table.columns.push_back(fmt::format("p{}", percent));

  const Image sampled = at_label_voxels(device, image, labels);
  std::optional<std::int64_t> incomplete;
  for (int volume = 0; volume < image.frames * image.channels; ++volume) {
    const int frame = volume / image.channels;
    const int channel = volume % image.channels;
    auto values = values_by_label(labels, sampled.volume(frame, channel), sampled.padding);
    for (std::size_t at = 1; at < values.size(); ++at) {
      std::vector<Value>& row = table.rows.emplace_back(volumes.rows[at - 1]);
      if (!incomplete && std::ssize(values[at]) < std::get<std::int64_t>(row[1])) incomplete = labels.ids[at];
      if (image.frames > 1) row.emplace_back(std::int64_t{frame});
      if (image.channels > 1) row.emplace_back(std::int64_t{channel});
      append_statistics(row, values[at], labels.grid.voxel_volume(), percents);
    }
  }
  if (incomplete) {
    warn(fmt::format(
        "{}: has no value at some voxels of the labels, such as {}; the figures are of measured_voxels alone",
        image.name, *incomplete));
  }
  return table;
}

}  // namespace voxflow
