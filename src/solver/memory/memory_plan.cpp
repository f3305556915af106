#include "solver/memory/memory_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text/text.h"
#include "ops/data_term/features.h"
#include "os/memory_limits.h"
#include "solver/stages.h"
#include "solver/terms/feature_term.h"

namespace voxflow {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
/// On the host, with an OpenCL driver and its compiler.
constexpr std::size_t program_bytes = 400 * mebibyte;

/// A pair of that shape, without voxels.
Pair stand_in_for(const JobShape& shape) {
  const auto volume = [&](const Grid& grid) {
    Volume hollow;
    hollow.grid = grid;
    if (shape.has_missing_voxels) hollow.padding = 0;
    return hollow;
  };
  Pair pair{volume(shape.fixed), volume(shape.moving)};
  // A shape does not say whose a single mask is.
  if (!shape.masks.empty()) {
    pair.fixed_mask = volume(shape.masks.front());
    pair.moving_mask = volume(shape.masks.back());
  }
  for (std::size_t i = 0; i < shape.further_volumes.size(); i += 2)
    pair.further_channels.push_back({volume(shape.further_volumes[i]), volume(shape.further_volumes[i + 1])});
  if (shape.start_field) {
    Field& start = pair.start.emplace<Field>();
    start.grid = *shape.start_field;
    start.channels = 3;
  }
  pair.guidance = hollow_guidance(shape.guidance);
  return pair;
}

ArenaPlan rehearse_job(Device& device, const JobShape& shape, const Options& options, const Wanted& wanted,
                       bool is_resident) {
  return Rehearsal::plan(device, [&] {
    StageClock clock{device};
    run_stages({device, options, storage_for(options.precision, device.info()), is_resident}, stand_in_for(shape),
               wanted, {}, clock);
  });
}

ArenaPlan resident_plan(Device& device, JobShape shape, const Options& options, const Wanted& wanted) {
  std::vector<Grid*> grids{&shape.fixed, &shape.moving};
  for (auto* more : {&shape.masks, &shape.further_volumes}) {
    for (Grid& grid : *more) grids.push_back(&grid);
  }
  if (shape.start_field) grids.push_back(&*shape.start_field);
  // A job that the device cannot even address is rehearsed on a part of its volumes, and the need is scaled up.
  std::size_t scale = 1;
  for (; !std::ranges::all_of(grids, [](const Grid* grid) { return Layout::can_hold(canonical(*grid).size); });
       scale *= 2) {
    for (Grid* grid : grids) *std::ranges::max_element(grid->size) = pieces(std::ranges::max(grid->size), 2);
  }
  ArenaPlan plan = rehearse_job(device, shape, options, wanted, true);
  if (scale > 1) plan.need = {scale * plan.need.bytes, SIZE_MAX};
  // The alignment's histograms and samples, and the search's matches.
  if (options.align != Align::None || options.search > 0) plan.need.bytes += 6 * mebibyte;
  return plan;
}

std::size_t host_bytes_for(const JobShape& shape, const Options& options, const Wanted& wanted, bool in_blocks) {
  std::size_t bytes = host_bytes_of(shape.guidance, shape.fixed, shape.moving, in_blocks);
  const std::size_t fixed = 4 * shape.fixed.voxels();
  const std::size_t moving = 4 * shape.moving.voxels();
  bytes += fixed + moving + (shape.start_field ? 12 * shape.start_field->voxels() : 0);
  for (const auto* grids : {&shape.masks, &shape.further_volumes}) {
    for (const Grid& grid : *grids) bytes += 4 * grid.voxels();
  }
  // The result waits beside the backward solve and its field, and then beside the round trip and the compared images.
  if (wanted.confidence) bytes += 10 * fixed + 4 * moving;
  // The fixed volumes with the moving ones' shading, of which one is being replaced.
  if (options.residual == Residual::Mixed) bytes += fixed * (2 + shape.further_volumes.size() / 2);
  // As stored, in up to eight bytes a voxel.
  const std::size_t reading = 2 * (fixed + moving);
  const std::size_t results =
      fixed * (4 + int{wanted.jacobian} + 2 * int{wanted.warped}) + (wanted.inverse ? 3 * moving : 0);
  const std::size_t images =
      (fixed + moving) * (1 + shape.further_volumes.size() / 2) * (shape.has_missing_voxels ? 2 : 1);
  // The initial field on the finest level, and on the level at hand.
  const std::size_t starting = shape.start_field ? 6 * fixed : 0;
  const std::size_t featured =
      std::min(shape.fixed.voxels(), most_feature_voxels) + std::min(shape.moving.voxels(), most_feature_voxels);
  // On their finest level, and on the level at hand.
  const std::size_t features = options.features > 0 || options.chooses ? 6 * featured * feature_planes : 0;
  const std::size_t solving =
      in_blocks ? std::max(3 * (images + 3 * fixed) / 2, images + 6 * fixed) + starting + features : 0;
  if (shape.masks.empty()) return program_bytes + bytes + std::max({reading, results, solving});
  // The trial of edges holds two results, and measures one on a copy of the inputs.
  return program_bytes + 2 * (bytes + results) + 3 * fixed +
         std::max(reading, in_blocks ? solving + 6 * fixed + images : 0);
}

bool is_finite(const Volume& volume) {
  return std::ranges::all_of(volume.plane(), [](float value) { return std::isfinite(value); });
}

/// A device that shares the host's memory reports nearly all of it as its own, though the volumes must fit beside it.
bool exceeds_shared_memory(const DeviceInfo& device, std::size_t host_bytes) {
  // Under a lower limit the rough figure for the program would decide, and not the job.
  return device.shares_host_memory && host_bytes > std::max(device.host_memory_bytes, 2 * program_bytes);
}

MemoryPlan plan_for(const Device& device, const JobShape& shape, const Options& options, const Wanted& wanted,
                    const DeviceNeed& need) {
  const auto reserve = DeviceBudget::reserve_beside;
  const std::size_t whole_bytes = need.bytes + reserve(need.bytes + 2 * reserve(need.bytes));
  const auto planned = [&](bool in_blocks, std::size_t device_bytes) {
    return MemoryPlan{
        whole_bytes, in_blocks, device_bytes,
        host_bytes_for(shape, options, wanted, in_blocks) + (device.info().shares_host_memory ? device_bytes : 0)};
  };
  const MemoryPlan resident = planned(false, whole_bytes);
  if (DeviceBudget::for_whole_job(device).holds(need) && !exceeds_shared_memory(device.info(), resident.host_bytes))
    return resident;
  const DeviceBudget blocks = DeviceBudget::for_blocks(device);
  return planned(true, std::min(blocks.bytes + blocks.reserve, whole_bytes));
}

}  // namespace

std::size_t MemoryPlan::host_bytes_of(std::size_t jobs) const {
  return jobs == 0 ? 0 : host_bytes + (jobs - 1) * (host_bytes - program_bytes);
}

MemoryPlan plan_memory(Device& device, const JobShape& shape, const Options& options, const Wanted& wanted) {
  return plan_for(device, shape, options, wanted, resident_plan(device, shape, options, wanted).need);
}

void require_room_for_job(Device& device, JobShape shape, const Options& options, const Wanted& wanted) {
  shape.has_missing_voxels = false;
  if (plan_memory(device, shape, options, wanted).in_blocks) rehearse_job(device, shape, options, wanted, false);
}

std::optional<ArenaPlan> plan_resident_job(Device& device, const Pair& pair, const Options& options,
                                           const Wanted& wanted) {
  JobShape shape{pair.fixed.grid, pair.moving.grid};
  for (const Volume* mask : {pointer_to(pair.fixed_mask), pointer_to(pair.moving_mask)}) {
    if (mask != nullptr) shape.masks.push_back(mask->grid);
  }
  for (const Channel& channel : pair.further_channels)
    shape.further_volumes.insert(shape.further_volumes.end(), {channel.fixed.grid, channel.moving.grid});
  if (const Field* start = std::get_if<Field>(&pair.start)) shape.start_field = start->grid;
  shape.guidance = shape_of(pair.guidance);
  shape.has_missing_voxels =
      !shape.masks.empty() || !shape.further_volumes.empty() || pair.fixed.padding || pair.moving.padding;
  const auto fits = [&](const DeviceNeed& need) { return !plan_for(device, shape, options, wanted, need).in_blocks; };
  ArenaPlan plan = resident_plan(device, shape, options, wanted);
  // Looking for NaN takes time, and matters only near the limit.
  if (!shape.has_missing_voxels && fits(plan.need) && !fits(plan.need + plan.need) &&
      !(is_finite(pair.fixed) && is_finite(pair.moving))) {
    shape.has_missing_voxels = true;
    plan = resident_plan(device, shape, options, wanted);
  }
  if (fits(plan.need)) return plan;
  // As a last resort, the job may have the tenth that is otherwise left to the system; a control group leaves none.
  if (const std::size_t bytes = plan_for(device, shape, options, wanted, plan.need).host_bytes;
      exceeds_shared_memory(device.info(), bytes > host_memory_limit().bytes ? bytes : bytes / 10 * 9)) {
    throw DeviceError(fmt::format("too little memory: even in blocks the job needs {}, and {} shares {} with the host",
                                  format_bytes(bytes), device.info().name,
                                  format_bytes(device.info().host_memory_bytes)));
  }
  shape.has_missing_voxels = false;
  rehearse_job(device, shape, options, wanted, false);
  return std::nullopt;
}

}  // namespace voxflow
