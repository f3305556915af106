#pragma once

#include <memory>

#include "core/image/pixels.h"
#include "core/image/quantity.h"
#include "core/image/volume.h"

namespace voxflow {

/// Whether six channels are a symmetric tensor, and which triangle's rows are stored.
enum class TensorRows { none, upper, lower };

/// Where the entry that is so far into xx, xy, xz, yy, yz, zz is stored.
int stored_channel(TensorRows rows, int channel);

/// How many values an image has, of what type and in what order. Frames are slower than the grid's axes.
struct ImageLayout {
  Grid grid;
  PixelType type = PixelType::float32;
  int frames = 1;
  int channels = 1;
  bool interleaved = true;  ///< A voxel's channels lie together; otherwise they are slower even than frames.
  double time_step = 1;     ///< Between frames; in seconds if the file names a unit.
  TensorRows tensor_rows = TensorRows::none;
  Quantity quantity = Quantity::unstated;  ///< Of the channels, or of the frames if there is one channel.
  Mat3 measurement_frame{};                ///< Takes stored components to the quantity's axes.

  std::size_t values() const { return grid.voxels() * frames * channels; }
  /// Whether it has the shape and type of a displacement field.
  bool holds_vectors() const;
  /// Whether its values are neither vectors nor tensors.
  bool holds_intensities() const;
  /// One scalar volume among voxels that start at `data`. A tensor's channels are xx, xy, xz, yy, yz and zz.
  Pixels volume_in(std::byte* data, int frame, int channel) const;
};

/// Voxels in their own type. Copies share them.
struct Image : ImageLayout {
  std::shared_ptr<std::byte> data{};
  std::optional<float> padding{};  ///< As in a Volume.

  /// All values, in the order of storage.
  Pixels pixels() const { return {data.get(), type}; }
  Pixels volume(int frame = 0, int channel = 0) const { return volume_in(data.get(), frame, channel); }
};

/// All zero.
Image allocate_image(const ImageLayout& layout);

/// Takes over the volume's voxels.
Image as_image(Volume volume);

/// One scalar volume as floats.
Volume volume_of(const Image& image, int frame = 0, int channel = 0);

}  // namespace voxflow
