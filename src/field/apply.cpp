#include "field/apply.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "field/trace.h"
#include "ops/intensity.h"
#include "ops/interpolate.h"
#include "ops/reduce.h"
#include "ops/transfer.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

double least_finite(const Pixels& pixels, std::size_t count) {
  return visit_pixel_type(pixels.type, [&]<typename Pixel>(Pixel) {
    double least = INFINITY;
    for (std::size_t at = 0; at < count; ++at) {
      const auto value = static_cast<double>(pixels.get<Pixel>(at));
      if (value < least && value > -INFINITY) least = value;
    }
    return std::isfinite(least) ? least : NAN;
  });
}

double default_fill(const Pixels& volume, std::size_t count, Interpolation interpolation) {
  if (interpolation == Interpolation::Label) return 0;
  const double least = least_finite(volume, count);
  // A label map without background must not get its lowest label there.
  return interpolation == Interpolation::Nearest ? std::min(least, 0.0) : least;
}

Pixels pixel_of(double& value) { return {reinterpret_cast<std::byte*>(&value), PixelType::float64}; }

void require_fill_of_type(double fill, PixelType type) {
  const Image stored = allocate_image({.grid = {}, .type = type});
  if (copy_pixels(pixel_of(fill), stored.volume(), 1) > 0 || (is_integer(type) && fill != std::rint(fill)))
    throw UsageError(fmt::format("the fill value {} is no {}; choose another, or another type", fill, name_of(type)));
}

/// One block of the output, and the part of the input that it reads.
class BlockSampler {
 public:
  BlockSampler(Device& device, const Chain& chain, const Grid& input, const Grid& block, Interpolation interpolation)
      : device_(device),
        interpolation_(interpolation),
        degree_(interpolation == Interpolation::Cubic     ? 3
                : interpolation == Interpolation::Quintic ? 5
                                                          : 0),
        trace_(device, chain, block),
        dense_result_(device.allocate(block.voxels() * sizeof(double))),
        result_(device.allocate(block.size, 1)),
        part_(trace_.reach(input, degree_ > 0 ? spline_reach(degree_) : 1, 3 * sizeof(float))),
        positions_(trace_.points(cropped(input, part_).world_to_index())) {}

  const Box& part() const { return part_; }

  bool meets_input() {
    const auto [low, high] = range_of_vectors(device_, positions_);
    for (int axis = 0; axis < 3; ++axis) {
      if (high[axis] < -0.5 || low[axis] >= part_.size[axis] - 0.5) return false;
    }
    return true;
  }

  /// Returns how many values did not fit the target's type.
  std::size_t sample(const BoxView& source, double fill, const BoxView& target) {
    return copies_values(interpolation_) ? copy_picked(source, fill, target)
                                         : copy_blended(source, static_cast<float>(fill), target);
  }

 private:
  std::size_t copy_picked(const BoxView& source, double fill, const BoxView& target) {
    const PixelType type = target.pixels.type;
    const auto bytes_of = [&](const Image& image) {
      return std::span(image.data.get(), image.values() * pixel_bytes(type));
    };
    const Image part = allocate_image({{part_.size}, type});
    const std::size_t misfits = copy_box(source, {part.volume(), part_.size});
    const Buffer dense = device_.allocate(part.values() * std::max(pixel_bytes(type), sizeof(float)));
    device_.write(dense, bytes_of(part));
    const Image picked = allocate_image({{target.box.size}, type});
    copy_pixels(pixel_of(fill), picked.volume(), 1);
    pick(device_, dense, part_.size, positions_, interpolation_ == Interpolation::Label, picked.volume(),
         dense_result_);
    device_.read(dense_result_, bytes_of(picked));
    copy_box({picked.volume(), target.box.size}, target);
    return misfits;
  }

  std::size_t copy_blended(const BoxView& source, float fill, const BoxView& target) {
    const Planes values = device_.allocate(part_.size, 1);
    const Planes spare = device_.allocate(part_.size, 1);
    upload_box(device_, source, spare.buffer, values);
    // For a spline, this only marks where the input has no voxel or a missing one.
    resample(device_, values, {0 * Mat3{}}, positions_, {}, degree_ > 0 ? NAN : fill, result_);
    if (degree_ > 0) {
      if (reduce(device_, values).not_finite > 0) fill_missing(device_, values, {1, 1, 1}, spare);
      prefilter_spline(device_, degree_, values, spare);
      sample_spline(device_, degree_, spare, positions_, fill, result_);
    }
    const Grid block{target.box.size};
    pack(device_, result_, block, dense_result_);
    return copy_box({pixels_of(read_dense(device_, dense_result_, block)), block.size}, target);
  }

  Device& device_;
  Interpolation interpolation_;
  int degree_;  ///< 0 unless it is a spline.
  Trace trace_;
  Buffer dense_result_;
  Planes result_;
  Box part_;
  Planes positions_;
};

}  // namespace

std::optional<Interpolation> parse_interpolation(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"nearest", "linear", "cubic", "quintic", "label"};
  const auto* const found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Interpolation>(found - names.begin()));
}

Applied apply_chain(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                    const ApplyOptions& options) {
  ImageLayout layout = input;
  layout.grid = grid;
  layout.type = options.type.value_or(input.type);
  if (options.fill) require_fill_of_type(*options.fill, layout.type);
  Applied applied{allocate_image(layout)};
  const int volumes = input.frames * input.channels;
  const auto volume = [](const Image& image, int number) {
    return image.volume(number % image.frames, number / image.frames);
  };
  std::vector<double> fills(volumes);
  for (int number = 0; number < volumes; ++number) {
    fills[number] =
        options.fill ? *options.fill : default_fill(volume(input, number), input.grid.voxels(), options.interpolation);
  }
  for_each_block(device, grid.size, [&](const Box& box) {
    BlockSampler sampler(device, chain, input.grid, cropped(grid, box), options.interpolation);
    applied.meets_input = applied.meets_input || sampler.meets_input();
    for (int number = 0; number < volumes; ++number) {
      applied.clipped += sampler.sample({volume(input, number), input.grid.size, sampler.part()}, fills[number],
                                        {volume(applied.image, number), grid.size, box});
    }
  });
  return applied;
}

}  // namespace voxflow
