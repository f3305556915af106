#include "solver/memory/memory_plan.h"

#include <algorithm>
#include <cmath>

#include "solver/memory/workspace.h"

namespace voxflow {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

std::size_t reserve_beside(std::size_t bytes) { return bytes / 100 + mebibyte / 2; }

/// With the padding of rows.
std::size_t padded_voxels(const Size3& size) {
  return std::size_t{1} * pieces(size[0], Layout::row_multiple) * Layout::row_multiple * pieces(size[1], 8) * 8 *
             size[2] +
         256;
}

struct WorkspaceNeed {
  std::size_t bytes;
  std::size_t largest_buffer;
};

WorkspaceNeed workspace_need(const Device& device, const JobShape& shape, const Options& options,
                             const Wanted& wanted) {
  Grid fixed = canonical(shape.fixed);
  Grid moving = canonical(shape.moving);
  // A job that the device cannot even address is measured on a smaller likeness.
  std::size_t scale = 1;
  for (; !Layout::can_hold(fixed.size) || !Layout::can_hold(moving.size); scale *= 2) {
    for (Size3* size : {&fixed.size, &moving.size})
      *std::ranges::max_element(*size) = pieces(std::ranges::max(*size), 2);
  }
  Workspace workspace(fixed, moving, plan_levels(fixed, moving, options), options,
                      storage_for(options.precision, device.info()), device.tuning(), !shape.further_volumes.empty());
  if (wanted.inverse) workspace.reserve_field_on(moving.size);
  return {scale * workspace.bytes(), scale > 1 ? SIZE_MAX : workspace.largest_buffer()};
}

/// What is allocated beside the workspace.
std::size_t further_device_bytes(const JobShape& shape, const Options& options, Format format) {
  const auto stored = [](const Grid& grid) { return padded_voxels(canonical(grid).size); };
  const std::size_t channels = 1 + shape.further_volumes.size() / 2;
  const std::size_t planes = channels - 1 + (shape.has_missing_voxels ? channels : 0);
  // Each has a copy for the level at hand, which thick slices can make nearly half as large.
  std::size_t bytes = planes * (stored(shape.fixed) + stored(shape.moving)) * (format == Format::Half ? 3 : 6);
  std::size_t in_passing = options.align == Align::None && options.search == 0 ? 0 : 6 * mebibyte;
  for (const Grid& volume : shape.further_volumes) bytes += 4 * volume.voxels();
  for (const Grid& volume : shape.further_volumes) in_passing = std::max(in_passing, 4 * stored(volume));
  for (const Grid& mask : shape.masks) in_passing = std::max(in_passing, 8 * stored(mask));
  if (shape.start_field) {
    bytes += 36 * stored(shape.fixed);
    in_passing = std::max(in_passing, 16 * stored(*shape.start_field));
  }
  return bytes + in_passing;
}

std::size_t host_bytes_for(const JobShape& shape, const Wanted& wanted, bool in_blocks) {
  // The program, and an OpenCL driver with its compiler.
  constexpr std::size_t program = 400 * mebibyte;
  std::size_t bytes = 0;
  const std::size_t fixed = 4 * shape.fixed.voxels();
  const std::size_t moving = 4 * shape.moving.voxels();
  bytes += fixed + moving + (shape.start_field ? 12 * shape.start_field->voxels() : 0);
  for (const auto* grids : {&shape.masks, &shape.further_volumes}) {
    for (const Grid& grid : *grids) bytes += 4 * grid.voxels();
  }
  // As stored, in up to eight bytes a voxel.
  const std::size_t reading = 2 * (fixed + moving);
  const std::size_t results =
      fixed * (4 + int{wanted.jacobian} + 2 * int{wanted.warped}) + (wanted.inverse ? 3 * moving : 0);
  const std::size_t images =
      (fixed + moving) * (1 + shape.further_volumes.size() / 2) * (shape.has_missing_voxels ? 2 : 1);
  // The initial field on the finest level, and on the level at hand.
  const std::size_t starting = shape.start_field ? 6 * fixed : 0;
  const std::size_t solving = in_blocks ? std::max(3 * (images + 3 * fixed) / 2, 6 * fixed) + starting : 0;
  if (shape.masks.empty()) return program + bytes + std::max({reading, results, solving});
  // The trial of edges holds two results, and measures one on a copy of the inputs.
  return program + 2 * (bytes + results) + 3 * fixed + std::max(reading, in_blocks ? solving + 6 * fixed + images : 0);
}

bool has_missing_voxels(const Volume& volume) {
  return volume.padding || !std::ranges::all_of(volume.voxels(), [](float value) { return std::isfinite(value); });
}

}  // namespace

MemoryBudget MemoryBudget::for_whole_job(const Device& device) {
  // The driver and other programs take some of what a device reports.
  const std::size_t limit = std::min(device.memory_limit(), device.info().memory_bytes / 20 * 19);
  const std::size_t reserve = std::min(limit, reserve_beside(limit));
  return {limit - reserve, device.info().largest_buffer_bytes, reserve};
}

MemoryBudget MemoryBudget::for_blocks(const Device& device) {
  MemoryBudget budget = for_whole_job(device);
  // The host holds the volumes as well.
  if (device.info().shares_host_memory) budget.bytes = std::min(budget.bytes, device.info().memory_bytes / 4);
  return budget;
}

bool MemoryBudget::holds(const Size3& size, std::size_t voxel_bytes) const {
  return Layout::can_hold(size) &&
         holds(padded_voxels(size) * voxel_bytes, padded_voxels(size) * std::min<std::size_t>(voxel_bytes, 12));
}

MemoryPlan plan_memory(const Device& device, const JobShape& shape, const Options& options, const Wanted& wanted) {
  const WorkspaceNeed workspace = workspace_need(device, shape, options, wanted);
  const std::size_t need =
      workspace.bytes + further_device_bytes(shape, options, storage_for(options.precision, device.info()));
  MemoryPlan plan{need + reserve_beside(need + 2 * reserve_beside(need)),
                  !MemoryBudget::for_whole_job(device).holds(need, workspace.largest_buffer)};
  const MemoryBudget blocks = MemoryBudget::for_blocks(device);
  plan.device_bytes =
      plan.in_blocks ? std::min(blocks.bytes + blocks.reserve, plan.whole_device_bytes) : plan.whole_device_bytes;
  plan.host_bytes =
      host_bytes_for(shape, wanted, plan.in_blocks) + (device.info().shares_host_memory ? plan.device_bytes : 0);
  // A block's field, and its copies on the way to the device and back.
  if (plan.in_blocks) plan.host_bytes += plan.device_bytes / 2;
  return plan;
}

bool needs_blocks(const Device& device, const Pair& pair, const Options& options, const Wanted& wanted) {
  JobShape shape{pair.fixed.grid, pair.moving.grid};
  for (const Volume* mask : {pointer_to(pair.fixed_mask), pointer_to(pair.moving_mask)}) {
    if (mask != nullptr) shape.masks.push_back(mask->grid);
  }
  for (const Channel& channel : pair.further_channels)
    shape.further_volumes.insert(shape.further_volumes.end(), {channel.fixed.grid, channel.moving.grid});
  if (const Field* start = std::get_if<Field>(&pair.start)) shape.start_field = start->grid;
  if (!plan_memory(device, shape, options, wanted).in_blocks) return false;
  shape.has_missing_voxels = !shape.masks.empty() || !shape.further_volumes.empty() || has_missing_voxels(pair.fixed) ||
                             has_missing_voxels(pair.moving);
  return plan_memory(device, shape, options, wanted).in_blocks;
}

}  // namespace voxflow
