#include "field/trace.h"

#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "field/pointwise/spline_map.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"
#include "ops/warp.h"

namespace voxflow {

Trace::Trace(Device& device, const Grid& grid)
    : device_(device),
      affine_(grid.index_to_world()),
      shift_(device.allocate(grid.size, 3)),
      spare_(device.allocate(grid.size, 3)) {}

bool Trace::follow(const Chain& chain, const Block& block) {
  for (const Transform& transform : chain) {
    if (const auto* map = std::get_if<Affine>(&transform)) {
      affine_ = *map * affine_;
      of_shift_ = map->linear * of_shift_;
    } else if (const auto* spline = std::get_if<Spline>(&transform)) {
      if (!block.fits(block.need + need_of_field(whole(shift_.size())))) return false;
      pass_spline(*spline);
    } else {
      const auto& field = std::get<Field>(transform);
      const Box part = reach(field.grid, 1);
      if (!block.fits(block.need + need_of_field(part))) return false;
      add_displacement(field, part);
    }
  }
  return true;
}

void Trace::add_displacement(const Field& field, const Box& part) {
  const Planes vectors = upload_box(device_, field, part);
  const Affine to_part = cropped(field.grid, part).world_to_index();
  resample(device_, vectors, to_part * affine_, shift_, to_part.linear * of_shift_,
           field.ends_at_border ? std::optional(0.0F) : std::nullopt, spare_);
  map_field(device_, shift_, std::exchange(of_shift_, {}), {0 * Mat3{}}, shift_);
  combine(device_, 1, shift_, 1, spare_, shift_);
}

// On the host, in doubles: the displacement jumps to zero at the domain's edge, where floats would miss the side.
void Trace::pass_spline(const Spline& spline) {
  const Size3 size = shift_.size();
  Field shifts(download(device_, shift_, {size}));
  const std::array components{shifts.writable(0), shifts.writable(1), shifts.writable(2)};
  const SplineMap map(spline);
  const Affine before = std::exchange(affine_, linear_part(spline) * affine_);
  const Mat3 of_shift = std::exchange(of_shift_, {});
  parallel_for(std::size_t{1} * size[1] * size[2], [&](std::size_t row) {
    const std::size_t y = row % size[1];
    const std::size_t z = row / size[1];
    for (int x = 0; x < size[0]; ++x) {
      const Vec3 index(x, y, z);
      const std::size_t voxel = row * size[0] + x;
      const Vec3 earlier(components[0][voxel], components[1][voxel], components[2][voxel]);
      const Vec3 shift = map(before(index) + of_shift * earlier) - affine_(index);
      for (int axis = 0; axis < 3; ++axis) components[axis][voxel] = static_cast<float>(shift[axis]);
    }
  });
  shift_ = upload_box(device_, shifts, whole(size));
}

Box Trace::reach(const Grid& grid, int margin) {
  const auto [low, high] = range_of_vectors(device_, points(grid.world_to_index()));
  return box_around(low, high, margin, grid.size);
}

const Planes& Trace::points(const Affine& map, const Affine& base) {
  const Affine total = map * affine_;
  map_field(device_, shift_, map.linear * of_shift_, {total.linear - base.linear, total.offset - base.offset}, spare_);
  return spare_;
}

Tiler output_tiler(const Device& device, const Size3& size, int planes) {
  // Larger blocks are no faster, and on a CPU they would take the host's memory.
  return {.device = device,
          .size = size,
          .need = [=](const Box& box) { return need_of_planes(box.size, planes); },
          .most_voxels = 1 << 23};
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

void upload_box(Device& device, const BoxView& source, const Buffer& dense, const Planes& target, int component) {
  write_box(device, source, dense);
  unpack(device, dense, {source.box.size}, target, component);
}

Planes upload_box(Device& device, const Field& field, const Box& box) {
  Planes part = device.allocate(box.size, 3);
  const Buffer dense = device.allocate(box.voxels() * sizeof(float));
  for (int axis = 0; axis < 3; ++axis)
    upload_box(device, {field.volume(0, axis), field.grid.size, box}, dense, part, axis);
  return part;
}

void download_box(Device& device, const Planes& source, const Box& box, Field& field) {
  const Image part = download(device, source, {box.size});
  for (int axis = 0; axis < 3; ++axis)
    copy_box({part.volume(0, axis), box.size}, {field.volume(0, axis), field.grid.size, box});
}

}  // namespace voxflow
