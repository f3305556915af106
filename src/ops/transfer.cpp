#include "ops/transfer.h"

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

Planes upload_components(Device& device, const Grid& grid, std::span<const std::vector<float>> components) {
  Planes planes = device.allocate(canonical(grid).size, static_cast<int>(components.size()));
  const Buffer dense = device.allocate(grid.voxels() * sizeof(float));
  for (int component = 0; component < planes.components; ++component) {
    device.write(dense, std::as_bytes(std::span(components[component])));
    unpack(device, dense, grid, planes, component);
  }
  return planes;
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

std::vector<float> read_dense(Device& device, const Buffer& dense, const Grid& grid, int component) {
  std::vector<float> voxels(grid.voxels());
  device.read(dense, std::as_writable_bytes(std::span(voxels)), component * voxels.size() * sizeof(float));
  return voxels;
}

Planes upload(Device& device, const Volume& volume) {
  return upload_components(device, volume.grid, {&volume.voxels, 1});
}

Planes upload(Device& device, const Field& field) { return upload_components(device, field.grid, field.components); }

std::vector<std::vector<float>> download(Device& device, const Planes& source, const Grid& grid) {
  const Buffer dense = device.allocate(grid.voxels() * source.components * sizeof(float));
  pack(device, source, grid, dense);
  std::vector<std::vector<float>> components(source.components);
  for (int component = 0; component < source.components; ++component)
    components[component] = read_dense(device, dense, grid, component);
  return components;
}

}  // namespace voxflow
