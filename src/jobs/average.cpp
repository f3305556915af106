#include "jobs/average.h"

#include <fmt/core.h>

#include <ranges>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/image/background.h"
#include "core/image/float_range.h"
#include "core/text/spelling.h"
#include "field/measure/fusion.h"
#include "field/measure/intensity_scale.h"
#include "field/measure/vote.h"
#include "field/reorient.h"
#include "jobs/apply.h"
#include "jobs/label_likeness.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

void require_averageable(const AverageInputs& inputs, const Grid& grid) {
  const auto& layouts = inputs.layouts;
  const std::string& first = layouts[0].name;
  for (const Named<ImageLayout>& layout : layouts) {
    if (layout.frames != layouts[0].frames || layout.channels != layouts[0].channels) {
      throw DataError(layout.name, fmt::format("has {} frame(s) of {} channel(s), but {} has {} of {}", layout.frames,
                                               layout.channels, first, layouts[0].frames, layouts[0].channels));
    }
    if (!inputs.reference && !same_voxels(layout.grid, grid)) {
      throw DataError(layout.name, fmt::format("is not on the grid of {}: {}; {} resamples all inputs", first,
                                               grid_difference(layout.grid, grid), setting("reference")));
    }
    if (!overlap(grid, layout.grid, {})) {
      throw DataError(layout.name, fmt::format("spans {}, which is outside the reference's {}",
                                               describe_extent(layout.grid), describe_extent(grid)));
    }
  }
}

std::vector<Pixels> volumes_of(const Image& image) {
  std::vector<Pixels> volumes(std::size_t{1} * image.frames * image.channels);
  for (int at = 0; at < std::ssize(volumes); ++at) volumes[at] = image.volume(at % image.frames, at / image.frames);
  return volumes;
}

Field average_of_fields(Device& device, const AverageInputs& inputs, const Grid& grid) {
  Field total(grid);
  Average average(volumes_of(total), grid.size, inputs.total);
  for (std::size_t at = 0; at < inputs.layouts.size(); ++at) {
    const Field field = as_field_on(device, inputs.transform(at), grid);
    average.add(volumes_of(field), {}, inputs.weights[at]);
  }
  average.finish(NAN);
  if (!std::ranges::all_of(total.components() | std::views::join, [](float value) { return std::isfinite(value); }))
    throw DataError(inputs.output_name, "holds displacements that are NaN or infinite");
  return total;
}

/// Beyond its own grid it is missing.
Image on_average_grid(Device& device, Image image, const ImageLayout& layout, PixelType type) {
  const Grid& grid = layout.grid;
  const ApplyOptions options{same_voxels(image.grid, grid) ? Interpolation::Nearest : Interpolation::Linear, type, NAN};
  // Each input may count its components along other axes.
  if (can_reorient(image) && can_reorient(layout) && is_tensor(image.quantity) == is_tensor(layout.quantity))
    return apply_and_reorient(device, {}, image, grid, options, layout.quantity).image;
  if (grid_difference(image.grid, grid).empty()) return image;
  return apply_chain(device, {}, image, grid, options).image;
}

/// As doubles, and the narrower of the floating-point types that holds it.
std::pair<Image, PixelType> average_of_images(Device& device, const AverageInputs& inputs, const ImageLayout& layout) {
  ImageLayout doubles = layout;
  doubles.type = PixelType::float64;
  const Image result = allocate_image(doubles);
  Average average(volumes_of(result), layout.grid.size, inputs.total);
  PixelType type = PixelType::float32;
  double empty = NAN;
  for (std::size_t at = 0; at < inputs.layouts.size(); ++at) {
    const Image image = inputs.image(at);
    if (image.frames != layout.frames || image.channels != layout.channels)
      throw DataError(inputs.layouts[at].name, "changed while it was read");
    const bool is_wide = needs_wide_arithmetic(image.pixels(), image.values());
    if (is_wide && is_integer(image.type) &&
        value_range(image.pixels(), image.values()).magnitude() >= last_whole_double)
      throw DataError(inputs.layouts[at].name,
                      "has integers beyond 2^53, which would be rounded; for labels, use " + setting("vote"));
    if (is_wide) type = PixelType::float64;
    if (image.padding) empty = background_of(image);
    const Image placed = on_average_grid(device, image, layout, is_wide ? PixelType::float64 : PixelType::float32);
    average.add(volumes_of(placed), placed.padding, inputs.weights[at]);
  }
  average.finish(empty);
  const bool overflows = value_range(result.pixels(), result.values()).magnitude() > std::numeric_limits<float>::max();
  return {result, overflows ? PixelType::float64 : type};
}

void require_warped_to(const Named<Volume>& target, const std::string& name, const Grid& grid) {
  if (same_voxels(grid, target.grid)) return;
  throw DataError(name, fmt::format("is not on the grid of {}: {}; register the atlas to it, and give the warped files",
                                    target.name, grid_difference(grid, target.grid)));
}

Volume scaled_for_fusion(const Named<Volume>& volume) {
  const std::optional<IntensityScale> scale = intensity_scale_of(volume);
  if (!scale) throw DataError(volume.name, "is blank, so nothing can be compared with it");
  return on_scale(volume, *scale);
}

LabelMap labels_on(Device& device, const AverageInputs& inputs, std::size_t at, const Grid& grid) {
  return warp_labels(device, {}, to_label_map(inputs.image(at), inputs.layouts[at].name), grid);
}

Image vote_of_labels(Device& device, const AverageInputs& inputs, const Grid& grid) {
  LabelVote vote;
  for (std::size_t at = 0; at < inputs.layouts.size(); ++at)
    vote.add(labels_on(device, inputs, at, grid), inputs.weights[at]);
  return vote.result();
}

Image fusion_of_labels(Device& device, const AverageInputs& inputs, const Fusion& images) {
  const Volume target = scaled_for_fusion(images.target);
  LabelFusion fusion(target.grid);
  for (std::size_t at = 0; at < inputs.layouts.size(); ++at) {
    const Named<Volume> atlas = images.atlas(at);
    require_warped_to(images.target, atlas.name, atlas.grid);
    const Volume scaled = scaled_for_fusion(atlas);
    if (is_label_map(atlas) && !is_label_map(images.target)) {
      throw DataError(
          atlas.name,
          "looks like a label map, but stands for an atlas; give the warped atlases, and then their labels");
    }
    const Volume placed(on_average_grid(device, scaled, target, PixelType::float32));
    fusion.add(labels_on(device, inputs, at, target.grid), atlas_weights(device, target, placed), inputs.weights[at]);
  }
  return fusion.result();
}

/// The first of `types` that holds every id.
Image with_label_type(const Image& labels, const std::vector<PixelType>& types, const std::string& output) {
  for (const PixelType type : types) {
    Image narrow = allocate_image({labels.grid, type});
    if (copy_pixels(labels.volume(), narrow.volume(), labels.values()) == 0) return narrow;
  }
  throw DataError(output, setting("type", name_of(types.back())) + " cannot hold all the ids");
}

}  // namespace

Image average_of(Device& device, const AverageInputs& inputs, const Warn& warn) {
  ImageLayout layout = inputs.layouts[0];
  layout.measurement_frame = {};
  layout.grid = inputs.reference.value_or(layout.grid);
  if (inputs.fusion) {
    for (const Named<ImageLayout>& labels : inputs.layouts)
      require_warped_to(inputs.fusion->target, labels.name, labels.grid);
  }
  require_averageable(inputs, layout.grid);
  if (inputs.votes) {
    const auto types =
        inputs.type ? std::vector{*inputs.type} : std::vector{layout.type, PixelType::int32, PixelType::int64};
    const Image labels =
        inputs.fusion ? fusion_of_labels(device, inputs, *inputs.fusion) : vote_of_labels(device, inputs, layout.grid);
    return with_label_type(labels, types, inputs.output_name);
  }
  if (std::ranges::any_of(inputs.layouts, &ImageLayout::holds_vectors)) {
    if (inputs.type) throw UsageError(setting("type") + " is for images; fields are written as float32");
    return average_of_fields(device, inputs, layout.grid);
  }
  auto [doubles, narrowest] = average_of_images(device, inputs, layout);
  layout.type = inputs.type.value_or(narrowest);
  if (layout.type == doubles.type) return doubles;
  Image converted = allocate_image(layout);
  const std::size_t misfits = copy_pixels(doubles.pixels(), converted.pixels(), doubles.values());
  // The default type loses only digits that inputs of floats never had.
  if (misfits > 0 && inputs.type) warn(clipping_warning(inputs.output_name, misfits, layout.type));
  return converted;
}

}  // namespace voxflow
