#include "solver/memory/storage.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/parallel.h"
#include "device/arena.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"

namespace voxflow {
namespace {

Box central_box(const Size3& size, int side) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.size[axis] = std::min(side, size[axis]);
    box.first[axis] = (size[axis] - box.size[axis]) / 2;
  }
  return box;
}

/// For a whole volume, which needs no gathering.
bool is_quicker_unstaged(const Device& device, const Box& box) {
  return device.info().shares_host_memory || box.voxels() <= run_length;
}

}  // namespace

std::size_t SolverJob::for_each_block(const Size3& size, const std::function<void(const Box&)>& work,
                                      int shortest_side) const {
  if (is_resident) {
    work(whole(size));
    return 1;
  }
  const DeviceBudget budget = DeviceBudget::for_blocks(device);
  ArenaPlan plan;
  const auto need = [&](const Box& box) -> DeviceNeed {
    try {
      plan = Rehearsal::plan(device, [&] { work(box); });
      return plan.need;
    } catch (const DeviceError&) {
      // Some of its planes are too large to address.
      if (std::ranges::max(box.size) <= shortest_side) throw;
      return {0, SIZE_MAX};
    }
  };
  if (device.is_rehearsing()) {
    const DeviceNeed least = need(central_box(size, shortest_side));
    device.require_memory(least.bytes + budget.reserve, least.largest_buffer);
    return 0;
  }
  std::size_t blocks = 0;
  Tiler{device, size, need, std::identity(), budget, shortest_side}.run([&](const Block& block) {
    const Arena arena(device, plan);
    work(block.core);
    ++blocks;
    return true;
  });
  return blocks;
}

Box SolverJob::covering(const Grid& grid, const Grid& block, int margin) const {
  return is_resident ? whole(grid.size) : box_covering(grid, block, margin);
}

StoredPlanes::StoredPlanes(const SolverJob& job, const Size3& size, int components, Format format)
    : device_(&job.device), format_(format), is_resident_(job.is_resident) {
  host_.grid.size = size;
  host_.channels = components;
  if (!is_resident_) host_ = blank_image<Image>(job.device, host_.grid, components);
}

StoredPlanes StoredPlanes::computed(const SolverJob& job, const Size3& size, int components, Format format,
                                    const std::function<Planes(const Box&)>& compute, const Size3& halo) {
  StoredPlanes result(job, size, components, format);
  job.for_each_block(size, [&](const Box& core) {
    const Box padded = grown(core, halo, size);
    result.store(compute(padded), padded, core);
  });
  return result;
}

StoredPlanes StoredPlanes::zero_field(const SolverJob& job, const Size3& size) {
  StoredPlanes field(job, size, 3, Format::Float);
  if (job.is_resident) field.resident_ = zeros(job.device, size, 3);
  field.is_zero_ = true;
  return field;
}

Planes StoredPlanes::load(const Box& box) const {
  if (is_resident_ || device_ == nullptr) return resident_;
  return is_zero_ ? zeros(*device_, box.size, components()) : upload_part(*device_, host_, box, format_);
}

void StoredPlanes::store(const Planes& source, const Box& covered, const Box& core) {
  is_zero_ = false;
  if (is_resident_) {
    resident_ = source;
  } else {
    read_part(*device_, pack_part(*device_, source, host_, covered), covered, core, host_);
  }
}

ValueRange StoredPlanes::range(int component, const Box& box) const {
  if (!host_.data || is_zero_) return {0, 0};
  const auto joined = [](const ValueRange& a, const ValueRange& b) {
    return ValueRange{std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
  };
  const Pixels values = host_.volume(0, component);
  std::vector<ValueRange> slices(box.size[2]);
  parallel_for(slices.size(), [&](std::size_t z) {
    for (int y = 0; y < box.size[1]; ++y) {
      const std::size_t row = ((box.first[2] + z) * size()[1] + box.first[1] + y) * size()[0];
      slices[z] = joined(slices[z], value_range(values.from(row + box.first[0]), box.size[0]));
    }
  });
  return std::accumulate(slices.begin(), slices.end(), ValueRange{}, joined);
}

Buffer write_part(Device& device, const Image& image, const Box& box, int component) {
  Buffer dense = device.lease(box.voxels() * sizeof(float));
  if (device.is_rehearsing()) return dense;
  if (box.size == image.grid.size && is_quicker_unstaged(device, box)) {
    device.write(dense, std::as_bytes(image.plane(component)));
  } else {
    write_box(device, {image.volume(0, component), image.grid.size, box}, dense);
  }
  return dense;
}

Planes upload_part(Device& device, const Image& image, const Box& box, Format format) {
  const Grid grid = cropped(image.grid, box);
  Planes planes = device.lease(canonical(grid).size, image.channels, format);
  for (int component = 0; component < image.channels; ++component)
    unpack(device, write_part(device, image, box, component), grid, planes, component);
  return planes;
}

Buffer pack_part(Device& device, const Planes& source, const Image& image, const Box& covered) {
  Buffer dense = device.lease(covered.voxels() * source.components * sizeof(float));
  pack(device, source, cropped(image.grid, covered), dense);
  return dense;
}

void read_part(Device& device, const Buffer& dense, const Box& covered, const Box& core, const Image& image) {
  if (device.is_rehearsing()) return;
  if (core.size == image.grid.size && is_quicker_unstaged(device, core))
    return device.read(dense, {image.data.get(), dense.bytes});
  for (int component = 0; component < image.channels; ++component) {
    read_box(device, dense, covered.size, component, relative_to(covered, core),
             {image.volume(0, component), image.grid.size, core});
  }
}

}  // namespace voxflow
