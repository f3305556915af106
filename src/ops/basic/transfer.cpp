#include "ops/basic/transfer.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/parallel.h"
#include "os/process.h"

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

/// Some of a dense volume's values, on their way between the host and the device.
struct StagedRun {
  std::size_t first;
  std::span<std::byte> bytes;
};

/// Passes the values from `first` to `end` through pinned memory, in runs. Several threads do so, because copying on
/// the host is far slower than the bus, above all into fresh memory.
void stage_in_runs(Device& device, const BoxView& host, std::size_t first, std::size_t end,
                   const std::function<void(const StagedRun&)>& pass) {
  if (end - first <= run_length) {
    std::vector<std::byte> plain((end - first) * sizeof(float));
    return pass({first, plain});
  }
  // Long runs are faster, but only a large volume repays the time that pinning their memory takes.
  const bool is_large = voxel_count(host.size) > 32 * run_length;
  const std::size_t run = is_large ? run_length : run_length / 4;
  const std::size_t threads = std::min(usable_cores(), is_large ? 16 : 8);
  const std::span<std::byte> staging = device.staging(threads * run * sizeof(float));
  std::atomic<std::size_t> next = first;
  parallel_for(threads, [&](std::size_t thread) {
    for (std::size_t start = next.fetch_add(run); start < end; start = next.fetch_add(run))
      pass({start, staging.subspan(thread * run * sizeof(float), std::min(run, end - start) * sizeof(float))});
  });
}

/// Calls `copy(staged, on_host, count)` for each part of a row of `box` that is in the run. The box lies in a dense
/// volume of this size, and stands for the box of `host`.
template <typename Copy>
void for_each_staged_row(const StagedRun& run, const Size3& size, const Box& box, const BoxView& host, Copy copy) {
  const std::size_t end = run.first + run.bytes.size() / sizeof(float);
  for (std::size_t row = run.first / size[0]; row * size[0] < end; ++row) {
    const int y = static_cast<int>(row % size[1]) - box.first[1];
    const std::size_t z = row / size[1] - box.first[2];
    const std::size_t start = row * size[0] + box.first[0];
    const std::size_t from = std::max(start, run.first);
    const std::size_t to = std::min(start + box.size[0], end);
    if (y < 0 || y >= box.size[1] || from >= to) continue;
    const std::size_t host_row = (z + host.box.first[2]) * host.size[1] + y + host.box.first[1];
    copy(Pixels{run.bytes.data()}.from(from - run.first),
         host.pixels.from(host_row * host.size[0] + host.box.first[0] + from - start), to - from);
  }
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
  const Size3& size = source.box.size;
  std::mutex turn;
  stage_in_runs(device, source, 0, voxel_count(size), [&](const StagedRun& run) {
    for_each_staged_row(
        run, size, whole(size), source,
        [](const Pixels& staged, const Pixels& on_host, std::size_t count) { copy_pixels(on_host, staged, count); });
    const std::scoped_lock lock(turn);
    device.write(dense, run.bytes, run.first * sizeof(float));
  });
}

void read_box(Device& device, const Buffer& dense, const Size3& size, int component, const Box& box,
              const BoxView& target) {
  const std::size_t slice = voxel_count({size[0], size[1], 1});
  std::mutex turn;
  stage_in_runs(device, target, box.first[2] * slice, (box.first[2] + box.size[2]) * slice, [&](const StagedRun& run) {
    std::unique_lock lock(turn);
    device.read(dense, run.bytes, (component * voxel_count(size) + run.first) * sizeof(float));
    lock.unlock();
    for_each_staged_row(run, size, box, target, copy_pixels);
  });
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
