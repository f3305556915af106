#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/box.h"
#include "core/image/quantity.h"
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

/// The one owner of voxels on the host. Copies share them, and so cost nothing.
struct Image : ImageLayout {
  std::shared_ptr<std::byte> data{};
  /// What a scanner wrote where it measured nothing. Such voxels are missing, as NaN and Inf are.
  std::optional<float> padding{};

  // Every copy sees what is written through these two views, so they are for reading, and for filling a new image.

  /// All values, in the order of storage.
  Pixels pixels() const { return {data.get(), type}; }
  Pixels volume(int frame = 0, int channel = 0) const { return volume_in(data.get(), frame, channel); }

  /// Of an image of floats that are not interleaved. Empty if there is no data.
  std::span<const float> plane(int index = 0) const {
    const std::size_t count = data ? grid.voxels() : 0;
    return {reinterpret_cast<const float*>(data.get()) + index * count, count};
  }
  /// Likewise. Voxels that are shared or borrowed are copied first, so that no other image changes.
  std::span<float> writable(int index = 0);
};

/// All zero. The memory costs nothing until it is written.
Image allocate_image(const ImageLayout& layout);

/// Likewise, with a plane of floats for each channel.
Image float_image(const Grid& grid, int channels);

/// Reads the caller's values where they are, so they must outlive it and its copies.
Image borrowed_image(const ImageLayout& layout, const void* values);

/// A copy of the voxels in the box.
Image cropped(const Image& image, const Box& box);

}  // namespace voxflow
