#include "field/preserve_mass.h"

#include "core/geometry/closest_affine.h"
#include "core/image/background.h"
#include "field/compose.h"
#include "field/jacobian.h"

namespace voxflow {
namespace {

/// How many samples an output voxel needs along each axis, so that they pass over no voxel of the input.
Size3 samples_in_voxel(const Field& field, const Grid& input) {
  const Grid& grid = field.grid;
  const Mat3 steps = (input.world_to_index() * closest_affine(field) * grid.index_to_world()).linear;
  const auto most_samples = 8 * static_cast<double>(std::max(grid.voxels(), input.voxels()));
  Vec3 counts;
  for (int axis = 0; axis < 3; ++axis) {
    // A step that is barely longer than a voxel is not worth twice the work.
    const double wanted = std::ceil(norm(steps.column(axis)) - 0.1);
    counts[axis] = grid.size[axis] > 1 && wanted > 1 ? std::min(wanted, 64.0) : 1;
  }
  while (counts[0] * counts[1] * counts[2] * static_cast<double>(grid.voxels()) > most_samples)
    --*std::ranges::max_element(counts.values);
  return {static_cast<int>(counts[0]), static_cast<int>(counts[1]), static_cast<int>(counts[2])};
}

Grid subdivided(Grid grid, const Size3& parts) {
  Vec3 first;
  for (int axis = 0; axis < 3; ++axis) first[axis] = 0.5 / parts[axis] - 0.5;
  grid.origin = grid.index_to_world()(first);
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] *= parts[axis];
    grid.spacing[axis] /= parts[axis];
  }
  return grid;
}

/// The integrals of value − background, and of its size.
std::pair<double, double> mass_of(const Image& image, const Pixels& pixels, double background) {
  double net = 0;
  double gross = 0;
  visit_pixel_type(pixels.type, [&]<typename Pixel>(Pixel) {
    for (std::size_t voxel = 0; voxel < image.grid.voxels(); ++voxel) {
      const auto value = static_cast<double>(pixels.get<Pixel>(voxel));
      if (!std::isfinite(value) || value == image.padding) continue;
      net += value - background;
      gross += std::abs(value - background);
    }
  });
  return {net * image.grid.voxel_volume(), gross * image.grid.voxel_volume()};
}

/// For each voxel of `grid`, the mean over its samples of |J| · (value − background); NaN if all are missing.
std::vector<double> modulated_means(const Pixels& samples, const Volume& jacobian, double background, const Grid& grid,
                                    const Size3& parts) {
  std::vector<double> means(grid.voxels(), NAN);
  const Size3& size = jacobian.grid.size;
  const std::span<const float> determinants = jacobian.voxels();
  const double share = 1 / static_cast<double>(voxel_count(parts));
  std::size_t at = 0;
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      const std::size_t row = (static_cast<std::size_t>(z / parts[2]) * grid.size[1] + y / parts[1]) * grid.size[0];
      for (int x = 0; x < size[0]; ++x, ++at) {
        const double value = samples.type == PixelType::float32 ? samples.get<float>(at) : samples.get<double>(at);
        if (!std::isfinite(value)) continue;
        double& mean = means[row + x / parts[0]];
        mean = (std::isnan(mean) ? 0 : mean) + share * std::abs(determinants[at]) * (value - background);
      }
    }
  }
  return means;
}

}  // namespace

AppliedDensity apply_to_density(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                                const ApplyOptions& options) {
  const PixelType floats = input.type == PixelType::float64 ? input.type : PixelType::float32;
  ImageLayout layout = input;
  layout.grid = grid;
  layout.type = options.type.value_or(floats);
  if (options.fill) require_fill_of_type(*options.fill, layout.type);

  Field field = compose_chain(device, chain, grid);
  const Size3 parts = samples_in_voxel(field, input.grid);
  if (voxel_count(parts) > 1) field = compose_chain(device, chain, subdivided(grid, parts));
  const Volume jacobian = jacobian_of(device, field);
  field = {};
  const Applied samples = apply_chain(device, chain, input, jacobian.grid, {options.interpolation, floats, NAN});

  const ValueRange determinants = value_range(jacobian.volume(), jacobian.grid.voxels());
  AppliedDensity applied{{allocate_image(layout), 0, samples.meets_input}};
  applied.folds = determinants.least < 0 && determinants.greatest > 0;
  for (int volume = 0; volume < input.frames * input.channels; ++volume) {
    const int frame = volume / input.channels;
    const int channel = volume % input.channels;
    const double background = background_of(input, frame, channel);
    std::vector<double> values =
        modulated_means(samples.image.volume(frame, channel), jacobian, background, grid, parts);
    double mass = 0;
    for (double& value : values) {
      if (!std::isnan(value)) mass += value;
      value = std::isnan(value) ? options.fill.value_or(background) : background + value;
    }
    applied.clipped += copy_pixels(pixels_of_doubles(values), applied.image.volume(frame, channel), values.size());
    // Against the gross mass, as values of both signs may add up to nothing.
    const auto [net, gross] = mass_of(input, input.volume(frame, channel), background);
    const double gain = gross > 0 ? (mass * grid.voxel_volume() - net) / gross : 0;
    if (std::abs(gain) > std::abs(applied.kept_share - 1)) applied.kept_share = 1 + gain;
  }
  return applied;
}

}  // namespace voxflow
