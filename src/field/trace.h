#pragma once

#include <functional>

#include "core/chain.h"
#include "core/geometry/box.h"
#include "device/device.h"

namespace voxflow {

/// Where a chain takes the voxels of one block, on the device. Only the parts of fields that it reaches are uploaded.
class Trace {
 public:
  Trace(Device& device, const Chain& chain, const Grid& block);

  /// The voxels of `grid` that lie within `margin` of the points. Throws a BlockTooLarge unless the device has room for
  /// so many of `voxel_bytes`.
  Box reach(const Grid& grid, int margin, std::size_t voxel_bytes);

  /// The points, mapped once more and less `base(index)`. Valid until the next call.
  const Planes& points(const Affine& map, const Affine& base = {0 * Mat3{}});

 private:
  void follow(const Affine& map);
  void follow(const Field& field);

  Device& device_;
  // A point is affine_(index) + of_shift_ · shift_. Keeping the affine part on the host keeps it exact.
  Affine affine_;
  Mat3 of_shift_;
  Planes shift_;
  Planes spare_;
};

struct BlockTooLarge {};

/// Throws a BlockTooLarge unless the device has room for so many voxels.
void require_room_for_part(const Device& device, const Size3& size, std::size_t voxel_bytes);

/// The least and the greatest of each component. Throws a DataError if one is not finite.
std::pair<Vec3, Vec3> range_of_vectors(Device& device, const Planes& vectors);

/// Calls `work` on blocks that cover the grid, and on the halves of any for which it throws a BlockTooLarge.
void for_each_block(Device& device, const Size3& size, const std::function<void(const Box&)>& work);

/// Copies part of a host volume into a component of `target`, with the axes as they are. `dense` has room for it.
void upload_box(Device& device, const BoxView& source, const Buffer& dense, const Planes& target, int component = 0);
Planes upload_box(Device& device, const Field& field, const Box& box);
void download_box(Device& device, const Planes& source, const Box& box, Field& field);

}  // namespace voxflow
