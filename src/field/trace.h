#pragma once

#include "core/chain.h"
#include "device/tiler.h"

namespace voxflow {

/// Where a chain takes the voxels of one block, on the device. Only the parts of fields that it reaches are uploaded.
class Trace {
 public:
  static constexpr int planes = 6;

  /// At first the points are the voxels of `grid`.
  Trace(Device& device, const Grid& grid);

  /// Moves the points. False if the part of a field that they reach does not fit beside `block`.
  [[nodiscard]] bool follow(const Chain& chain, const Block& block);

  /// The voxels of `grid` that lie within `margin` of the points.
  Box reach(const Grid& grid, int margin);

  /// The points, mapped once more and less `base(index)`. Valid until the next call.
  const Planes& points(const Affine& map, const Affine& base = {0 * Mat3{}});

 private:
  void add_displacement(const Field& field, const Box& part);
  void pass_spline(const Spline& spline);

  Device& device_;
  // A point is affine_(index) + of_shift_ · shift_. Keeping the affine part on the host keeps it exact.
  Affine affine_;
  Mat3 of_shift_;
  Planes shift_;
  Planes spare_;
};

/// For a stage that keeps so many planes for each voxel of its output, and asks for room as it learns what it reads.
Tiler output_tiler(const Device& device, const Size3& size, int planes);

/// The least and the greatest of each component. Throws a DataError if one is not finite.
std::pair<Vec3, Vec3> range_of_vectors(Device& device, const Planes& vectors);

/// Copies part of a host volume into a component of `target`, with the axes as they are. `dense` has room for it.
void upload_box(Device& device, const BoxView& source, const Buffer& dense, const Planes& target, int component = 0);
/// At its peak, this takes need_of_field().
Planes upload_box(Device& device, const Field& field, const Box& box);
void download_box(Device& device, const Planes& source, const Box& box, Field& field);

inline DeviceNeed need_of_field(const Box& box) { return need_of_planes(box.size, 4); }

}  // namespace voxflow
