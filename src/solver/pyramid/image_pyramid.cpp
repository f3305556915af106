#include "solver/pyramid/image_pyramid.h"

#include <utility>

#include "ops/image/pyramid.h"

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
  device.write(dense_, std::as_bytes(volume.voxels()));
}

ImagePyramid::ImagePyramid(const ImagePyramid& first, int channel, const Volume& volume)
    : device_(first.device_),
      workspace_(first.workspace_),
      role_(first.role_),
      channel_(channel),
      volume_(volume),
      mask_(first.mask_),
      grid_(first.grid_),
      dense_(device_.allocate(volume.voxels().size() * sizeof(float))),
      full_{device_.allocate(grid_.size, 1, workspace_.format())} {
  if (first.level_.image) level_.image.buffer = device_.allocate(first.level_.image.buffer.bytes);
  device_.write(dense_, std::as_bytes(volume.voxels()));
}

void ImagePyramid::prepare(const Options& options, const ImagePyramid& other) {
  const Planes raw = workspace_.view(Workspace::Dual, grid_.size, 1, Format::Float);
  const Buffer dense = std::exchange(dense_, {});
  std::optional<const Volume*> mask_in_raw;
  const auto voxels_under = [&](const Volume* mask) -> const Planes& {
    if (std::exchange(mask_in_raw, mask) != mask) unpack_raw(device_, dense, volume_, mask, grid_, raw);
    return raw;
  };
  const auto parts = [&](const Volume* mask) -> PlanesInParts {
    return [&, mask](const VisitPlanes& visit) { visit(voxels_under(mask)); };
  };
  survey_ = survey_volume(
      device_,
      {role_, channel_, volume_, other.volume_, grid_, parts(nullptr), mask_ != nullptr ? parts(mask_) : nullptr},
      options);
  if (survey_.usable_voxels < grid_.voxels()) {
    full_.mask = device_.allocate(grid_.size, 1, workspace_.format());
    if (level_.image) level_.mask.buffer = device_.allocate(level_.image.buffer.bytes);
  }
  prepare_image(device_, voxels_under(survey_.hidden == Hidden::CutOut ? mask_ : nullptr), mask_, grid_, survey_,
                options.image_sigma, full_, {workspace_.buffer(Workspace::Data)});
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
