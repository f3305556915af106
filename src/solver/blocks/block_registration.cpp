#include "solver/blocks/block_registration.h"

#include <cmath>
#include <utility>

#include "core/stopwatch.h"
#include "ops/basic/arithmetic.h"
#include "ops/image/pyramid.h"
#include "solver/align/alignment.h"
#include "solver/blocks/block_results.h"
#include "solver/blocks/block_walk.h"
#include "solver/deform/deformable.h"
#include "solver/deform/search.h"

namespace voxflow {
namespace {

/// In units. One warp's smoothing reaches about 20, and what comes from farther has faded.
constexpr double block_halo = 24;

std::optional<Volume> mask_of(const HostImage& host, const Grid& grid) {
  if (!host.mask) return std::nullopt;
  Volume mask = host.mask.volume_on(grid);
  for (float& trust : mask.writable()) trust = trust < 0.5F ? 0 : 1;
  return mask;
}

/// On the finest level that fits whole; the alignment never looks at more than 128 voxels across anyway.
Affine align_reduced(const BlockJob& job, const HostChannel& full, const std::vector<Level>& levels, Summary& summary) {
  if (job.options.align == Align::None) return {};
  const Options options{.align = job.options.align,
                        .align_margin = job.options.align_margin,
                        .residual = job.options.residual,
                        .clip_percent = 0,
                        .image_sigma = 0,
                        .trend_sigma = job.options.trend_sigma,
                        .max_levels = 1,
                        .warps = {{0}},
                        .precision = job.options.precision,
                        .edges = job.options.edges};
  const auto fits = [&](const Level& level) {
    constexpr std::size_t enough_voxels = 1 << 25;
    return level.fixed.voxels() <= enough_voxels &&
           !plan_memory(job.device, {level.fixed, level.moving, {level.fixed, level.moving}}, options, {}).in_blocks;
  };
  const auto found = std::find_if(levels.rbegin(), levels.rend(), fits);
  if (found == levels.rend())
    throw DeviceError("too little device memory for the alignment, even on the coarsest level");
  const HostChannel reduced = reduce_in_blocks(job, full, *found);
  summary.peak_device_bytes = job.device.take_peak_bytes();
  const Pair pair{reduced.fixed.image.volume_on(found->fixed), reduced.moving.image.volume_on(found->moving),
                  mask_of(reduced.fixed, found->fixed), mask_of(reduced.moving, found->moving)};
  const Summary aligned = register_pair(job.device, pair, options).summary;
  summary.peak_device_bytes = std::max(summary.peak_device_bytes, aligned.peak_device_bytes);
  return aligned.alignment;
}

HostPlanes raised_part(Device& device, const HostPlanes& coarse, const Level& from, const Level& to, const Box& box) {
  const Rescaling rescaling = Rescaling::raising(from.fixed.size, to.fixed.size);
  const Planes source = coarse.load(device, rescaling.needs(box), Format::Float);
  map_field(device, source, to.units_from(from), {0 * Mat3{}}, source);
  // Along an axis that the levels share, the source has one voxel more than the box.
  const auto room = [&] { return device.allocate({box.size[0], box.size[1] + 1, box.size[2] + 1}, 3); };
  const Planes scratch = room();
  const Planes target = scratch.as(box.size, 3, Format::Float);
  rescaling.part(box).apply(device, source, target, scratch, room());
  HostPlanes part(box.size, 3);
  part.store(device, target, whole(box.size), whole(box.size));
  return part;
}

HostPlanes solve_in_blocks(const BlockJob& job, const std::vector<HostChannel>& full, const std::vector<Level>& levels,
                           const Field* start, const Observer& observer, bool logs_energy, Summary& summary) {
  const Options& options = job.options;
  const Affine& alignment = summary.alignment;
  const HostPlanes rest = start != nullptr ? rest_in_blocks(job, *start, alignment, levels.back()) : HostPlanes();
  Progress progress(job.device, options, levels, observer);
  HostPlanes coarse;
  for (const Level& level : levels) {
    std::vector<HostChannel> channels;
    channels.reserve(full.size());
    for (const HostChannel& channel : full) channels.push_back(reduce_in_blocks(job, channel, level));
    const auto start_in = [&](const Box& box) {
      return coarse ? raised_part(job.device, coarse, *(&level - 1), level, box) : HostPlanes(box.size, 3);
    };
    const int warps = options.warps.at(level.number);
    const bool is_finest = &level == &levels.back();
    BlockWalk walk{job, level, channels, alignment, start_in, warps > 0 ? block_halo : 0};
    walk.travel = std::min(walk.halo, options.cap > 0 ? options.cap * warps : INFINITY);
    if (warps > 0 || logs_energy || is_finest) walk.rest = reduce_in_blocks(job, rest, levels.back(), level);
    HostPlanes field(level.fixed.size, 3);
    bool has_searched = false;
    summary.blocks = 0;
    walk.visit([&](const LoadedBlock& block) {
      const bool is_whole = block.core.size == level.fixed.size && block.level.moving.size == level.moving.size;
      const LevelTask task{
          job.device,     options,   block.level,        block.workspace.planes(block.level, options.window),
          block.channels, alignment, block.initial_field};
      has_searched = is_whole && &level == search_level(levels, options);
      solve_level(
          task, has_searched, [&] { progress.count_warp(level, block.core.voxels()); },
          is_whole && logs_energy ? &summary.energies : nullptr);
      const Planes& own = task.planes.field;
      field.store(job.device, is_finest ? block.initial_field.after(job.device, level, own) : own, block.padded,
                  block.core, block.workspace.buffer(Workspace::Dual));
      ++summary.blocks;
    });
    if (&level == search_level(levels, options) && !has_searched && observer.warn)
      observer.warn("the search is left out, as its level does not fit the device's memory whole");
    coarse = field;
  }
  return coarse;
}

BlockJob block_job_on(Device& device, const Options& options) {
  return {device, options, storage_for(options.precision, device.info()), MemoryBudget::for_blocks(device)};
}

}  // namespace

void require_room_for_job(Device& device, JobShape shape, const Options& options, const Wanted& wanted) {
  shape.has_missing_voxels = false;
  if (!plan_memory(device, shape, options, wanted).in_blocks) return;
  require_room_for_blocks(block_job_on(device, options),
                          plan_levels(canonical(shape.fixed), canonical(shape.moving), options),
                          1 + shape.further_volumes.size() / 2, shape.start_field.has_value(), block_halo);
}

Registration register_in_blocks(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                                const Observer& observer) {
  const BlockJob job = block_job_on(device, options);
  const std::vector<Level> levels = plan_levels(pair, options);
  const Field* start = std::get_if<Field>(&pair.start);
  require_room_for_blocks(job, levels, pair.further_channels.size() + 1, start != nullptr, block_halo);

  Registration result{};
  Summary& summary = result.summary;
  Stopwatch watch;
  device.take_peak_bytes();
  std::vector<HostChannel> channels = prepare_in_blocks(job, pair, observer.warn);
  result.looseness = channels[0].use.looseness;
  summary.seconds.solve = watch.lap();

  summary.alignment = checked_alignment(pair, [&] { return align_reduced(job, channels[0], levels, summary); });
  summary.seconds.affine = watch.lap();

  HostPlanes field = solve_in_blocks(job, channels, levels, start, observer, wanted.energies, summary);
  // A moving volume with smaller voxels than the fixed one is reduced even on the finest level.
  for (HostChannel& channel : channels) channel = reduce_in_blocks(job, channel, levels.back());
  if (!options.allow_folds) unfold_in_blocks(job, levels.back(), observer.warn, field);
  summary.seconds.solve += watch.lap();

  assess_in_blocks(job, levels.back(), channels[0], field, start != nullptr, observer.warn, summary);
  channels.clear();
  result.field = export_in_blocks(job, levels.back(), std::exchange(field, {}), pair.fixed.grid, summary.alignment);
  derive_results_in_blocks(device, pair, wanted, result);
  summary.seconds.measure = watch.lap();

  for (const Level& level : levels) summary.levels.push_back(level.fixed.size);
  summary.half_storage = job.format == Format::Half;
  summary.peak_device_bytes = std::max(summary.peak_device_bytes, device.take_peak_bytes());
  return result;
}

}  // namespace voxflow
