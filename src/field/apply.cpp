#include "field/apply.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/image/float_range.h"
#include "field/sampled_volume.h"
#include "field/trace.h"
#include "field/wide_linear.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"
#include "ops/image/intensity.h"
#include "ops/image/interpolate.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

/// 0 unless it is a spline.
int spline_degree(Interpolation kind) {
  return kind == Interpolation::Cubic ? 3 : kind == Interpolation::Quintic ? 5 : 0;
}

/// One block of the output, and the part of the input that it reads.
class BlockSampler {
 public:
  /// For each voxel of the block: the result, a dense copy of it as doubles, and a packed copy of the positions.
  static constexpr int planes = 6;
  static constexpr int planes_of_part = 3;

  /// `positions` are indices in `part`.
  BlockSampler(Device& device, const Planes& positions, const Box& part, Interpolation interpolation)
      : device_(device),
        interpolation_(interpolation),
        degree_(spline_degree(interpolation)),
        dense_result_(device.allocate(voxel_count(positions.size()) * sizeof(double))),
        result_(device.allocate(positions.size(), 1)),
        part_(part),
        positions_(positions) {}

  bool meets_input() {
    const auto [low, high] = range_of_vectors(device_, positions_);
    for (int axis = 0; axis < 3; ++axis) {
      if (high[axis] < -0.5 || low[axis] >= part_.size[axis] - 0.5) return false;
    }
    return true;
  }

  /// Returns how many values did not fit the target's type.
  std::size_t sample(const SampledVolume& source, const BoxView& target) {
    if (copies_values(interpolation_)) return copy_picked(source, target);
    if (!source.is_wide || degree_ > 0) return copy_blended(source, target);
    return interpolate_wide(part_of(source), source.padding, download(device_, positions_, {target.box.size}),
                            source.fill, target);
  }

 private:
  BoxView part_of(const SampledVolume& source) const { return {source.pixels, source.size, part_}; }

  /// Rescaled, and with `missing` in place of padding.
  std::vector<double> part_as_doubles(const SampledVolume& source, double missing) const {
    std::vector<double> values(part_.voxels());
    copy_box(part_of(source), {pixels_of_doubles(values), part_.size});
    const auto [offset, exponent] = source.scale;
    for (double& value : values) value = value == source.padding ? missing : std::ldexp(value - offset, -exponent);
    return values;
  }

  std::size_t copy_picked(const SampledVolume& source, const BoxView& target) {
    const PixelType type = target.pixels.type;
    const auto bytes_of = [&](const Image& image) {
      return std::span(image.data.get(), image.values() * pixel_bytes(type));
    };
    const Image part = allocate_image({{part_.size}, type});
    std::vector<double> unpadded = source.padding ? part_as_doubles(source, source.fill) : std::vector<double>();
    const std::size_t misfits =
        copy_box(source.padding ? BoxView{pixels_of_doubles(unpadded), part_.size} : part_of(source),
                 {part.volume(), part_.size});
    const Buffer dense = device_.allocate(part.values() * std::max(pixel_bytes(type), sizeof(float)));
    device_.write(dense, bytes_of(part));
    const Image picked = allocate_image({{target.box.size}, type});
    store_pixel(source.fill, picked.volume(), 0);
    pick(device_, dense, part_.size, positions_, interpolation_ == Interpolation::Label, picked.volume(),
         dense_result_);
    device_.read(dense_result_, bytes_of(picked));
    copy_box({picked.volume(), target.box.size}, target);
    return misfits;
  }

  /// Leaves the part in `dense` too. Padding becomes NaN in both.
  void upload_part(const SampledVolume& source, const Buffer& dense, const Planes& values) {
    if (!source.is_wide && !source.padding) return upload_box(device_, part_of(source), dense, values);
    std::vector<double> staged = part_as_doubles(source, NAN);
    upload_box(device_, {pixels_of_doubles(staged), part_.size}, dense, values);
  }

  Image nearest_values(const Buffer& dense) {
    const std::array<float, 1> outside{NAN};
    pick(device_, dense, part_.size, positions_, false, pixels_of(outside), dense_result_);
    return read_dense(device_, dense_result_, {result_.size()});
  }

  /// Overwrites both planes.
  Image blended_values(const Planes& values, const Planes& spare, float outside) {
    // For a spline, this only marks where the input has no voxel.
    resample(device_, values, {0 * Mat3{}}, positions_, {}, degree_ > 0 ? NAN : outside, result_);
    if (degree_ > 0) {
      prefilter_spline(device_, degree_, values, spare);
      sample_spline(device_, degree_, spare, positions_, outside, result_);
    }
    const Grid block{result_.size()};
    pack(device_, result_, block, dense_result_);
    return read_dense(device_, dense_result_, block);
  }

  std::size_t copy_blended(const SampledVolume& source, const BoxView& target) {
    const Planes values = device_.allocate(part_.size, 1);
    const Planes spare = device_.allocate(part_.size, 1);
    upload_part(source, spare.buffer, values);
    const bool has_missing = reduce(device_, values).not_finite > 0;
    if (const auto fill = static_cast<float>(source.fill); !has_missing && !source.is_wide && fill == source.fill)
      return copy_box({blended_values(values, spare, fill).volume(), target.box.size}, target);

    // Only a sample whose nearest voxel is missing is so too; the others see the present voxels go on.
    const Image nearest = nearest_values(spare.buffer);
    if (has_missing) fill_missing(device_, values, {1, 1, 1}, spare);
    const Image blended = blended_values(values, spare, NAN);
    const auto [offset, exponent] = source.scale;
    std::vector<double> result(blended.values(), source.fill);
    for (std::size_t at = 0; at < result.size(); ++at) {
      if (std::isfinite(nearest.plane()[at]) && std::isfinite(blended.plane()[at]))
        result[at] = offset + std::ldexp(double{blended.plane()[at]}, exponent);
    }
    return copy_box({pixels_of_doubles(result), target.box.size}, target);
  }

  Device& device_;
  Interpolation interpolation_;
  int degree_;
  Buffer dense_result_;
  Planes result_;
  Box part_;
  Planes positions_;
};

}  // namespace

void require_fill_of_type(double fill, PixelType type) {
  if (is_integer(type) && std::abs(fill) >= last_whole_double)
    throw UsageError(fmt::format("the fill value {} is too large to be exact; choose one below 2^53", fill));
  const Image stored = allocate_image({.grid = {}, .type = type});
  if (store_pixel(fill, stored.volume(), 0) > 0 || (is_integer(type) && fill != std::rint(fill)))
    throw UsageError(fmt::format("the fill value {} is no {}; choose another, or another type", fill, name_of(type)));
}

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
  std::vector<std::pair<SampledVolume, Pixels>> volumes;
  for (int channel = 0; channel < input.channels; ++channel) {
    for (int frame = 0; frame < input.frames; ++frame)
      volumes.emplace_back(sampled_volume(input, frame, channel, options), applied.image.volume(frame, channel));
  }
  const int degree = spline_degree(options.interpolation);
  // A missing corner of a cell takes its value from up to three voxels away.
  const int margin = degree > 0 ? spline_reach(degree) : 3;
  output_tiler(device, grid.size, Trace::planes + BlockSampler::planes).run([&](const Block& block) {
    Trace trace(device, cropped(grid, block.core));
    if (!trace.follow(chain, block)) return false;
    const Box part = trace.reach(input.grid, margin);
    if (!block.fits(block.need + need_of_planes(part.size, BlockSampler::planes_of_part))) return false;
    BlockSampler sampler(device, trace.points(cropped(input.grid, part).world_to_index()), part, options.interpolation);
    applied.meets_input = applied.meets_input || sampler.meets_input();
    for (const auto& [source, target] : volumes)
      applied.clipped += sampler.sample(source, {target, grid.size, block.core});
    return true;
  });
  return applied;
}

}  // namespace voxflow
