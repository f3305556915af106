#include "file_jobs/average_job.h"

#include <fmt/core.h>

#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/image/background.h"
#include "core/image/float_range.h"
#include "field/apply.h"
#include "field/measure/average.h"
#include "field/measure/vote.h"
#include "field/reorient.h"
#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "io/transform/transform_file.h"

namespace voxflow {
namespace {

/// From the headers alone, so that a misfit among many inputs is found at once. Reading an input repeats its warnings.
std::vector<ImageLayout> average_layouts(const AverageJob& job) {
  const Warn silent = [](const std::string&) {};
  std::vector<ImageLayout> layouts;
  for (const std::filesystem::path& input : job.inputs) {
    if (is_itk_transform_file(input))
      throw DataError(input, "is a transform file; make a field of it with 'voxflow compose --reference' first");
    layouts.push_back(naming_file(input, [&] { return ImageLayout(open_image(input, "", silent).header); }));
    if (job.reading.spacing) layouts.back().grid = read_grid(input, job.reading, silent);
  }
  return layouts;
}

void require_averageable(const AverageJob& job, const std::vector<ImageLayout>& layouts, const Grid& grid) {
  const std::string first = job.inputs[0].string();
  for (std::size_t at = 0; at < layouts.size(); ++at) {
    const ImageLayout& layout = layouts[at];
    if (layout.frames != layouts[0].frames || layout.channels != layouts[0].channels) {
      throw DataError(job.inputs[at],
                      fmt::format("has {} frame(s) of {} channel(s), but {} has {} of {}", layout.frames,
                                  layout.channels, first, layouts[0].frames, layouts[0].channels));
    }
    if (job.reference.empty() && !same_voxels(layout.grid, grid)) {
      throw DataError(job.inputs[at], fmt::format("is not on the grid of {}: {}; --reference resamples all inputs",
                                                  first, grid_difference(layout.grid, grid)));
    }
    if (!overlap(grid, layout.grid, {})) {
      throw DataError(job.inputs[at], fmt::format("spans {}, which is outside the reference's {}",
                                                  describe_extent(layout.grid), describe_extent(grid)));
    }
  }
}

std::vector<Pixels> volumes_of(const Image& image) {
  std::vector<Pixels> volumes(std::size_t{1} * image.frames * image.channels);
  for (int at = 0; at < std::ssize(volumes); ++at) volumes[at] = image.volume(at % image.frames, at / image.frames);
  return volumes;
}

Field average_of_fields(Device& device, const AverageJob& job, const Grid& grid, const Warn& warn) {
  Field total(grid);
  Average average(volumes_of(total), grid.size, job.total);
  for (std::size_t at = 0; at < job.inputs.size(); ++at) {
    const Field field = as_field_on(device, read_chain({job.inputs[at]}, warn), grid);
    average.add(volumes_of(field), {}, job.weights[at]);
  }
  average.finish(NAN);
  naming_file(job.output, [&] { require_finite(total); });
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
std::pair<Image, PixelType> average_of_images(Device& device, const AverageJob& job, const ImageLayout& layout,
                                              const Warn& warn) {
  ImageLayout doubles = layout;
  doubles.type = PixelType::float64;
  const Image result = allocate_image(doubles);
  Average average(volumes_of(result), layout.grid.size, job.total);
  PixelType type = PixelType::float32;
  double empty = NAN;
  for (std::size_t at = 0; at < job.inputs.size(); ++at) {
    const Image image = read_image(job.inputs[at], job.reading, warn);
    if (image.frames != layout.frames || image.channels != layout.channels)
      throw DataError(job.inputs[at], "changed while it was read");
    const bool is_wide = needs_wide_arithmetic(image.pixels(), image.values());
    if (is_wide && is_integer(image.type) &&
        value_range(image.pixels(), image.values()).magnitude() >= last_whole_double)
      throw DataError(job.inputs[at], "has integers beyond 2^53, which would be rounded; for labels, use --vote");
    if (is_wide) type = PixelType::float64;
    if (image.padding) empty = background_of(image);
    const Image placed = on_average_grid(device, image, layout, is_wide ? PixelType::float64 : PixelType::float32);
    average.add(volumes_of(placed), placed.padding, job.weights[at]);
  }
  average.finish(empty);
  const bool overflows = value_range(result.pixels(), result.values()).magnitude() > std::numeric_limits<float>::max();
  return {result, overflows ? PixelType::float64 : type};
}

Image vote_of_labels(Device& device, const AverageJob& job, const Grid& grid, const Warn& warn) {
  LabelVote vote;
  for (std::size_t at = 0; at < job.inputs.size(); ++at)
    vote.add(warp_labels(device, {}, read_labels(job.inputs[at], job.reading, warn), grid), job.weights[at]);
  return vote.result();
}

/// The first of `types` that holds every id.
Image with_label_type(const Image& labels, const std::vector<PixelType>& types, const std::filesystem::path& output) {
  for (const PixelType type : types) {
    Image narrow = allocate_image({labels.grid, type});
    if (copy_pixels(labels.volume(), narrow.volume(), labels.values()) == 0) return narrow;
  }
  throw DataError(output, fmt::format("--type {} cannot hold all the ids", name_of(types.back())));
}

Image with_pixel_type(const Image& image, PixelType type, const AverageJob& job, const Warn& warn) {
  if (type == image.type) return image;
  ImageLayout layout = image;
  layout.type = type;
  Image converted = allocate_image(layout);
  const std::size_t misfits = copy_pixels(image.pixels(), converted.pixels(), image.values());
  // The default type holds all but the tails of values that were floats themselves.
  if (misfits > 0 && job.type) {
    warn(fmt::format("{}: {} value(s) do not fit {}; they are clipped, and NaN becomes 0", job.output.string(), misfits,
                     name_of(type)));
  }
  return converted;
}

}  // namespace

void run_average(const AverageJob& job, const Warn& warn) {
  FileList inputs = job.inputs;
  inputs.insert(inputs.end(), {job.reference, job.device.tuning_file});
  Outputs outputs = measure_outputs({job.output}, {}, inputs);
  const std::vector<ImageLayout> layouts = average_layouts(job);
  ImageLayout layout = layouts[0];
  layout.measurement_frame = {};
  if (!job.reference.empty()) layout.grid = read_grid(job.reference, job.reference_reading, warn);
  require_averageable(job, layouts, layout.grid);

  Device device(job.device);
  if (job.votes) {
    const auto types = job.type ? std::vector{*job.type} : std::vector{layout.type, PixelType::int32, PixelType::int64};
    write_image(outputs, job.output,
                with_label_type(vote_of_labels(device, job, layout.grid, warn), types, job.output));
  } else if (std::ranges::any_of(layouts, &ImageLayout::holds_vectors)) {
    if (job.type) throw UsageError("--type is for images; fields are written as float32");
    write_image(outputs, job.output, average_of_fields(device, job, layout.grid, warn));
  } else {
    const auto [average, type] = average_of_images(device, job, layout, warn);
    write_image(outputs, job.output, with_pixel_type(average, job.type.value_or(type), job, warn));
  }
  outputs.commit();
}

}  // namespace voxflow
