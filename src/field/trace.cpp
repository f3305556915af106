#include "field/trace.h"

#include <utility>

#include "core/error.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

/// With the padding of its rows, which in a thin box is most of it.
double stored_voxels(const Size3& size) { return (size[0] + 15.0) * (size[1] + 7.0) * size[2] + 256; }

bool has_room_for(const Device& device, const Size3& size, std::size_t voxel_bytes) {
  constexpr double most_addressable = 1 << 30;
  const double bytes = stored_voxels(size) * voxel_bytes;
  return stored_voxels({size[0], size[1], size[2] + 64}) < most_addressable && bytes <= device.free_bytes() &&
         bytes <= device.info().largest_buffer_bytes;
}

void split_until_done(Device& device, const Box& box, const std::function<void(const Box&)>& work) {
  // Larger blocks are no faster, and on a CPU they would take the host's memory.
  constexpr std::size_t most_voxels = 1 << 23;
  // A third of this is the block's own; the rest is left for what it reads.
  constexpr std::size_t voxel_bytes = 120;
  const bool is_smallest = box.voxels() <= 64;
  try {
    if (is_smallest || (box.voxels() <= most_voxels && has_room_for(device, box.size, voxel_bytes))) return work(box);
  } catch (const BlockTooLarge&) {
    if (is_smallest) throw DeviceError("too little device memory for the input that a few voxels of the output need");
  }
  for (const Box& half : halves(box)) split_until_done(device, half, work);
}

}  // namespace

Trace::Trace(Device& device, const Chain& chain, const Grid& block)
    : device_(device),
      affine_(block.index_to_world()),
      shift_(device.allocate(block.size, 3)),
      spare_(device.allocate(block.size, 3)) {
  for (const Transform& transform : chain) std::visit([&](const auto& step) { follow(step); }, transform);
}

void Trace::follow(const Affine& map) {
  affine_ = map * affine_;
  of_shift_ = map.linear * of_shift_;
}

void Trace::follow(const Field& field) {
  const Box box = reach(field.grid, 1, 4 * sizeof(float));
  const Planes part = upload_box(device_, field, box);
  const Affine to_part = cropped(field.grid, box).world_to_index();
  resample(device_, part, to_part * affine_, shift_, to_part.linear * of_shift_, std::nullopt, spare_);
  map_field(device_, shift_, std::exchange(of_shift_, {}), {0 * Mat3{}}, shift_);
  combine(device_, 1, shift_, 1, spare_, shift_);
}

Box Trace::reach(const Grid& grid, int margin, std::size_t voxel_bytes) {
  const auto [low, high] = range_of_vectors(device_, points(grid.world_to_index()));
  const Box box = box_around(low, high, margin, grid.size);
  require_room_for_part(device_, box.size, voxel_bytes);
  return box;
}

const Planes& Trace::points(const Affine& map, const Affine& base) {
  const Affine total = map * affine_;
  map_field(device_, shift_, map.linear * of_shift_, {total.linear - base.linear, total.offset - base.offset}, spare_);
  return spare_;
}

void require_room_for_part(const Device& device, const Size3& size, std::size_t voxel_bytes) {
  if (!has_room_for(device, size, voxel_bytes)) throw BlockTooLarge();
}

std::pair<Vec3, Vec3> range_of_vectors(Device& device, const Planes& vectors) {
  Vec3 low;
  Vec3 high;
  for (int axis = 0; axis < 3; ++axis) {
    const Statistics range = reduce(device, vectors, axis);
    if (range.not_finite > 0) throw DataError("the transforms move points beyond the range of numbers");
    low[axis] = range.least;
    high[axis] = range.greatest;
  }
  return {low, high};
}

void for_each_block(Device& device, const Size3& size, const std::function<void(const Box&)>& work) {
  split_until_done(device, whole(size), work);
}

void upload_box(Device& device, const BoxView& source, const Buffer& dense, const Planes& target, int component) {
  write_box(device, source, dense);
  unpack(device, dense, {source.box.size}, target, component);
}

Planes upload_box(Device& device, const Field& field, const Box& box) {
  Planes part = device.allocate(box.size, 3);
  const Buffer dense = device.allocate(box.voxels() * sizeof(float));
  for (int axis = 0; axis < 3; ++axis)
    upload_box(device, {pixels_of(field.components[axis]), field.grid.size, box}, dense, part, axis);
  return part;
}

void download_box(Device& device, const Planes& source, const Box& box, Field& field) {
  const auto components = download(device, source, {box.size});
  for (int axis = 0; axis < 3; ++axis)
    copy_box({pixels_of(components[axis]), box.size}, {pixels_of(field.components[axis]), field.grid.size, box});
}

}  // namespace voxflow
