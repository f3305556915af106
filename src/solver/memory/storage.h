#pragma once
// Where a registration keeps its volumes between stages. Each stage is written once, as work on a block: it loads what
// the block needs, and stores its result. A job that fits the device is resident there, and its only block is the
// whole, which loads and stores at no cost. Any other keeps its volumes on the host.

#include "core/image/volume.h"
#include "device/tiler.h"
#include "ops/warp.h"
#include "solver/options/options.h"

namespace voxflow {

/// What the stages of one registration share.
struct SolverJob {
  Device& device;
  const Options& options;
  Format format;  ///< Of images and unknowns; fields are float.
  bool is_resident;

  /// Calls `work` on the largest blocks that fit, and counts them. To find those it rehearses `work`, which must then
  /// change nothing on the host. Within a rehearsal, throws a DeviceError unless the smallest block fits.
  std::size_t for_each_block(const Size3& size, const std::function<void(const Box&)>& work,
                             int shortest_side = 1) const;

  /// The part of `grid` to upload for a block: its voxels within `margin` of the block, or all in a resident job.
  Box covering(const Grid& grid, const Grid& block, int margin) const;
};

/// A volume with any number of components, in the device's order of axes. Copies share their values.
class StoredPlanes {
 public:
  StoredPlanes() = default;
  /// Its values come from store().
  StoredPlanes(const SolverJob& job, const Size3& size, int components, Format format);

  /// Made of what `compute` gives for each box, which has this halo around the voxels that are kept.
  static StoredPlanes computed(const SolverJob& job, const Size3& size, int components, Format format,
                               const std::function<Planes(const Box&)>& compute, const Size3& halo = {});
  static StoredPlanes zero_field(const SolverJob& job, const Size3& size);

  explicit operator bool() const { return device_ != nullptr; }
  const Size3& size() const { return host_.grid.size; }
  int components() const { return host_.channels; }
  Format format() const { return format_; }

  /// Empty for an empty volume. A resident one gives its own planes, so a change to them is a change to it.
  Planes load(const Box& box) const;
  /// Takes the voxels `core` from planes that cover the voxels `covered`.
  void store(const Planes& source, const Box& covered, const Box& core);
  /// Of one component, in a volume on the host.
  ValueRange range(int component, const Box& box) const;

 private:
  Device* device_ = nullptr;
  Format format_ = Format::Float;
  bool is_resident_ = false;
  bool is_zero_ = false;
  Planes resident_;
  Image host_;
};

/// A MaskedImage in storage. The mask has one component, whatever the image has.
struct StoredImage {
  StoredPlanes image{};
  StoredPlanes mask{};

  MaskedImage load(const Box& box) const { return {image.load(box), mask.load(box)}; }
};

/// A float image to be filled. In a rehearsal it has no voxels.
template <typename Kind>
Kind blank_image(const Device& device, const Grid& grid, int channels) {
  Kind image;
  if (!device.is_rehearsing()) image = Kind(float_image(grid, channels));
  image.grid = grid;
  image.channels = channels;
  return image;
}

// The boxes of these count in the image's own order of axes.

/// One component's voxels, densely.
Buffer write_part(Device& device, const Image& image, const Box& box, int component = 0);
Planes upload_part(Device& device, const Image& image, const Box& box, Format format = Format::Float);
/// Planes that cover this box of the image, densely.
Buffer pack_part(Device& device, const Planes& source, const Image& image, const Box& covered);
/// Copies the voxels `core` of that into the image.
void read_part(Device& device, const Buffer& dense, const Box& covered, const Box& core, const Image& image);

template <typename Kind>
Kind downloaded(Device& device, const Planes& planes, const Grid& grid) {
  auto image = blank_image<Kind>(device, grid, planes.components);
  const Box all = whole(grid.size);
  read_part(device, pack_part(device, planes, image, all), all, all, image);
  return image;
}

}  // namespace voxflow
