#include "solver/image_pyramid.h"

#include <utility>

#include "ops/blur.h"
#include "ops/intensity.h"
#include "ops/pyramid.h"
#include "ops/transfer.h"

namespace voxflow {

void unpack_raw(Device& device, const Buffer& dense, const Volume& volume, const Volume* mask, const Grid& grid,
                const Planes& raw) {
  const Grid own_grid = canonical(volume.grid);
  const Planes own = own_grid == grid ? raw : device.allocate(own_grid.size, 1);
  unpack(device, dense, volume.grid, own, 0, volume.padding.value_or(NAN));
  if (own_grid != grid) resample(device, own, own_grid.world_to_index() * grid.index_to_world(), {}, {}, NAN, raw);
  if (mask != nullptr)
    exclude(device, upload(device, *mask), canonical(mask->grid).world_to_index() * grid.index_to_world(), raw);
}

Quantiles intensity_range(Device& device, const PlanesInParts& raw, const Options& options, Role role, int channel,
                          bool has_mask) {
  const Quantiles range = quantiles(device, raw, options.clip_percent / 100, 1 - options.clip_percent / 100);
  if (range.finite_voxels == 0) {
    throw UnusableVolume(role, channel,
                         has_mask      ? "no voxel with a finite value lies in its mask"
                         : channel > 0 ? "no voxel with a finite value lies within the first channel"
                                       : "no voxel has a finite value");
  }
  // A few small objects on an even background lie wholly beyond the percentiles.
  return range.low == range.high ? quantiles(device, raw, 0, 1) : range;
}

void scale_intensities(Device& device, const Planes& raw, const Grid& grid, const Quantiles& range, double sigma,
                       const MaskedImage& image, const Planes& scratch) {
  if (image.mask) {
    mark_present(device, raw, image.mask);
    // What lies under a mask must not reach its surroundings through a blur or a gradient either.
    fill_missing(device, raw, (1 / grid.finest_spacing()) * grid.spacing, scratch);
  }
  const Planes sharp = sigma > 0 ? scratch.like(image.image) : image.image;
  normalise(device, raw, range.low, range.high, sharp);
  if (sigma > 0) blur(device, sharp, {sigma, {1, 1, 1}}, image.image, sharp);
}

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

void ImagePyramid::prepare(const Options& options) {
  const Planes raw = workspace_.view(Workspace::Dual, grid_.size, 1, Format::Float);
  unpack_raw(device_, std::exchange(dense_, {}), volume_, mask_, grid_, raw);
  const Quantiles range = intensity_range(
      device_, [&](const VisitPlanes& visit) { visit(raw); }, options, role_, channel_, mask_ != nullptr);
  if (range.finite_voxels < grid_.voxels()) {
    full_.mask = device_.allocate(grid_.size, 1, workspace_.format());
    if (level_.image) level_.mask.buffer = device_.allocate(level_.image.buffer.bytes);
  }
  scale_intensities(device_, raw, grid_, range, options.image_sigma, full_, {workspace_.buffer(Workspace::Data)});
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
