#include "solver/image_pyramid.h"

#include <utility>

#include "ops/blur.h"
#include "ops/histogram.h"
#include "ops/intensity.h"
#include "ops/pyramid.h"
#include "ops/transfer.h"

namespace voxflow {

ImagePyramid::ImagePyramid(Device& device, const Workspace& workspace, Role role, const Volume& volume,
                           const Volume* mask)
    : device_(device),
      workspace_(workspace),
      role_(role),
      volume_(volume),
      mask_(mask),
      grid_(canonical(volume.grid)),
      dense_(workspace.buffer(role == Role::Fixed ? Workspace::Field : Workspace::Spare)),
      full_{workspace.view(role == Role::Fixed ? Workspace::FixedImage : Workspace::MovingImage, grid_.size, 1,
                           workspace.format())},
      level_{{workspace.buffer(role == Role::Fixed ? Workspace::FixedLevel : Workspace::MovingLevel)}} {
  device.write(dense_, std::as_bytes(std::span(volume.voxels)));
}

ImagePyramid::ImagePyramid(const ImagePyramid& first, int channel, const Volume& volume)
    : device_(first.device_),
      workspace_(first.workspace_),
      role_(first.role_),
      channel_(channel),
      volume_(volume),
      mask_(first.mask_),
      grid_(first.grid_),
      dense_(device_.allocate(volume.voxels.size() * sizeof(float))),
      full_{device_.allocate(grid_.size, 1, workspace_.format())} {
  if (first.level_.image) level_.image.buffer = device_.allocate(first.level_.image.buffer.bytes);
  device_.write(dense_, std::as_bytes(std::span(volume.voxels)));
}

Planes ImagePyramid::raw_voxels() {
  Planes raw = workspace_.view(Workspace::Dual, grid_.size, 1, Format::Float);
  const Grid own_grid = canonical(volume_.grid);
  const Planes own = own_grid == grid_ ? raw : device_.allocate(own_grid.size, 1);
  unpack(device_, std::exchange(dense_, {}), volume_.grid, own, 0, volume_.padding.value_or(NAN));
  if (own_grid != grid_) resample(device_, own, own_grid.world_to_index() * grid_.index_to_world(), {}, {}, NAN, raw);
  if (mask_ != nullptr)
    exclude(device_, upload(device_, *mask_), canonical(mask_->grid).world_to_index() * grid_.index_to_world(), raw);
  return raw;
}

void ImagePyramid::prepare(const Options& options) {
  const Planes raw = raw_voxels();
  Quantiles range = quantiles(device_, raw, options.clip_percent / 100, 1 - options.clip_percent / 100);
  if (range.finite_voxels == 0) {
    throw UnusableVolume(role_, channel_,
                         mask_ != nullptr ? "no voxel with a finite value lies in its mask"
                         : channel_ > 0   ? "no voxel with a finite value lies within the first channel"
                                          : "no voxel has a finite value");
  }
  // A few small objects on an even background lie wholly beyond the percentiles.
  if (range.low == range.high) range = quantiles(device_, raw, 0, 1);

  if (range.finite_voxels < grid_.voxels()) {
    full_.mask = device_.allocate(grid_.size, 1, workspace_.format());
    if (level_.image) level_.mask.buffer = device_.allocate(level_.image.buffer.bytes);
    mark_present(device_, raw, full_.mask);
    // What lies under a mask must not reach its surroundings through a blur or a gradient either.
    fill_missing(device_, raw, (1 / grid_.finest_spacing()) * grid_.spacing,
                 Planes{workspace_.buffer(Workspace::Data)});
  }
  const Planes sharp =
      options.image_sigma > 0 ? workspace_.view(Workspace::Data, grid_.size, 1, workspace_.format()) : full_.image;
  normalise(device_, raw, range.low, range.high, sharp);
  if (options.image_sigma > 0) blur(device_, sharp, {options.image_sigma, {1, 1, 1}}, full_.image, sharp);
}

MaskedImage ImagePyramid::at(const Size3& size) {
  if (size == grid_.size) return full_;
  const auto reduced = [&](const Planes& full, const Planes& room) {
    if (!full) return Planes{};
    Planes level = room.as(size, 1, full.format);
    reduce_resolution(device_, full, level, {workspace_.buffer(Workspace::Dual)}, {workspace_.buffer(Workspace::Data)});
    return level;
  };
  return {reduced(full_.image, level_.image), reduced(full_.mask, level_.mask)};
}

}  // namespace voxflow
