#include "ops/basic/transfer.h"

#include <algorithm>

namespace voxflow {
namespace {

/// Mirrors Dense in cl/include/dense.cl.
struct Dense {
  std::int32_t first;
  std::array<std::int32_t, 3> stride;
};

Dense dense_order(const Grid& grid) {
  const Affine to_stored = grid.world_to_index() * canonical(grid).index_to_world();
  const auto offset = [&](const Vec3& index) {
    return static_cast<std::int32_t>(std::lround(index[0]) +
                                     grid.size[0] * (std::lround(index[1]) + grid.size[1] * std::lround(index[2])));
  };
  const Mat3& steps = to_stored.linear;
  return {offset(to_stored.offset), {offset(steps.column(0)), offset(steps.column(1)), offset(steps.column(2))}};
}

/// Boxes pass through a small buffer, a few slices at a time, as fresh memory for a whole one costs more than the copy.
Size3 staging_size(const Size3& size) {
  constexpr std::size_t staged_voxels = 1 << 21;
  const std::size_t slices = staged_voxels / voxel_count({size[0], size[1], 1});
  return {size[0], size[1], static_cast<int>(std::clamp<std::size_t>(slices, 1, size[2]))};
}

Box slices_of(Box box, int first, int most) {
  box.first[2] += first;
  box.size[2] = std::min(most, box.size[2] - first);
  return box;
}

}  // namespace

void unpack(Device& device, const Buffer& dense, const Grid& grid, const Planes& target, int component, float padding) {
  device.launch({"unpack", {{"TARGET", target.format}}}, target.size(),
                {target.layout, dense_order(grid), component, padding, dense, InOut{target}});
}

void pack(Device& device, const Planes& source, const Grid& grid, const Buffer& dense) {
  device.launch({"pack", {{"SOURCE", source.format}}}, source.size(),
                {source.layout, dense_order(grid), source.components, InOut{source}, dense});
}

Image read_dense(Device& device, const Buffer& dense, const Grid& grid, int components) {
  Image image = float_image(grid, components);
  device.read(dense, {image.data.get(), image.values() * sizeof(float)});
  return image;
}

void write_box(Device& device, const BoxView& source, const Buffer& dense) {
  const Size3 room = staging_size(source.box.size);
  const std::size_t slice = voxel_count({room[0], room[1], 1});
  std::vector<float> staged(voxel_count(room));
  for (int z = 0; z < source.box.size[2]; z += room[2]) {
    const Box part = slices_of(source.box, z, room[2]);
    copy_box({source.pixels, source.size, part}, {pixels_of(staged), part.size});
    device.write(dense, std::as_bytes(std::span(staged).first(part.voxels())), z * slice * sizeof(float));
  }
}

void read_box(Device& device, const Buffer& dense, const Size3& size, int component, const Box& box,
              const BoxView& target) {
  const Size3 room = staging_size(size);
  const std::size_t slice = voxel_count({size[0], size[1], 1});
  std::vector<float> staged(voxel_count(room));
  for (int z = 0; z < box.size[2]; z += room[2]) {
    const Box part = slices_of(box, z, room[2]);
    device.read(dense, std::as_writable_bytes(std::span(staged).first(part.size[2] * slice)),
                (component * voxel_count(size) + part.first[2] * slice) * sizeof(float));
    copy_box({pixels_of(staged), room, {{part.first[0], part.first[1], 0}, part.size}},
             {target.pixels, target.size, slices_of(target.box, z, room[2])});
  }
}

Planes upload(Device& device, const Image& image) {
  Planes planes = device.allocate(canonical(image.grid).size, image.channels);
  const Buffer dense = device.allocate(image.grid.voxels() * sizeof(float));
  for (int component = 0; component < planes.components; ++component) {
    device.write(dense, std::as_bytes(image.plane(component)));
    unpack(device, dense, image.grid, planes, component);
  }
  return planes;
}

Image download(Device& device, const Planes& source, const Grid& grid) {
  Image image = float_image(grid, source.components);
  download_into(device, source, image, 0);
  return image;
}

void download_into(Device& device, const Planes& source, const Image& target, int first) {
  const std::size_t bytes = target.grid.voxels() * source.components * sizeof(float);
  const Buffer dense = device.allocate(bytes);
  pack(device, source, target.grid, dense);
  device.read(dense, {target.volume(0, first).data, bytes});
}

}  // namespace voxflow
