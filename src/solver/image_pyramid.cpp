#include "solver/image_pyramid.h"

#include "ops/histogram.h"
#include "ops/intensity.h"
#include "ops/pyramid.h"
#include "ops/transfer.h"

namespace voxflow {

ImagePyramid::ImagePyramid(Device& device, const Workspace& workspace, Role role, const Volume& volume)
    : device_(device),
      workspace_(workspace),
      role_(role),
      volume_(volume),
      full_{workspace.view(slot(Workspace::FixedImage, Workspace::MovingImage), canonical(volume.grid).size, 1,
                           workspace.format())} {
  device.write(workspace.buffer(slot(Workspace::Field, Workspace::Spare)), std::as_bytes(std::span(volume.voxels)));
}

void ImagePyramid::prepare(double clip_percent) {
  const Grid grid = canonical(volume_.grid);
  const Planes raw = workspace_.view(Workspace::Dual, grid.size, 1, Format::Float);
  unpack(device_, workspace_.buffer(slot(Workspace::Field, Workspace::Spare)), volume_.grid, raw, 0,
         volume_.padding.value_or(NAN));

  Quantiles range = quantiles(device_, raw, clip_percent / 100, 1 - clip_percent / 100);
  if (range.finite_voxels == 0) throw UnusableVolume(role_, "no voxel has a finite value");
  // A few small objects on an even background lie wholly beyond the percentiles.
  if (range.low == range.high) range = quantiles(device_, raw, 0, 1);

  if (range.finite_voxels < grid.voxels()) {
    full_.mask = device_.allocate(grid.size, 1, workspace_.format());
    level_mask_ = device_.allocate(grid.size, 1, workspace_.format());
    mark_present(device_, raw, full_.mask);
    fill_missing(device_, raw, (1 / grid.finest_spacing()) * grid.spacing, Planes{workspace_.buffer(Workspace::Data)});
  }
  normalise(device_, raw, range.low, range.high, full_.image);
}

MaskedImage ImagePyramid::at(const Size3& size) {
  if (size == full_.image.size()) return full_;
  const Planes scratch{workspace_.buffer(Workspace::Dual)};
  const Planes second_scratch{workspace_.buffer(Workspace::Data)};
  MaskedImage level{workspace_.view(slot(Workspace::FixedLevel, Workspace::MovingLevel), size, 1, workspace_.format())};
  reduce_resolution(device_, full_.image, level.image, scratch, second_scratch);
  if (full_.mask) {
    level.mask = level_mask_.like(level.image);
    reduce_resolution(device_, full_.mask, level.mask, scratch, second_scratch);
  }
  return level;
}

}  // namespace voxflow
