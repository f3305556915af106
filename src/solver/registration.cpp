#include "solver/registration.h"

#include "core/stopwatch.h"
#include "solver/align/alignment.h"
#include "solver/assessment.h"
#include "solver/blocks/block_registration.h"
#include "solver/deform/deformable.h"
#include "solver/edge_trial.h"
#include "solver/inputs_summary.h"
#include "solver/memory/memory_plan.h"
#include "solver/results.h"

namespace voxflow {
namespace {

std::vector<ChannelUse> uses_of(const Problem& problem) {
  std::vector<SurveyedChannel> channels{{problem.fixed.survey(), problem.moving.survey(), 1}};
  for (const ChannelPyramids& channel : problem.further_channels)
    channels.push_back({channel.fixed.survey(), channel.moving.survey(), channel.weight});
  return plan_channels(channels, problem.observer.warn);
}

Registration register_whole(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                            const Observer& observer) {
  Registration result{};
  Summary& summary = result.summary;
  Stopwatch watch;
  const auto lap = [&] {
    device.finish();
    return watch.lap();
  };

  const Grid fixed_grid = canonical(pair.fixed.grid);
  const Grid moving_grid = canonical(pair.moving.grid);
  const std::vector<Level> levels = plan_levels(pair, options);
  Workspace workspace(fixed_grid, moving_grid, levels, options, storage_for(options.precision, device.info()),
                      device.tuning(), !pair.further_channels.empty());
  if (wanted.inverse) workspace.reserve_field_on(moving_grid.size);
  device.take_peak_bytes();
  workspace.allocate(device);
  ImagePyramid fixed(device, workspace, Role::Fixed, pair.fixed, pointer_to(pair.fixed_mask));
  ImagePyramid moving(device, workspace, Role::Moving, pair.moving, pointer_to(pair.moving_mask));
  std::vector<ChannelPyramids> further;
  for (const Channel& channel : pair.further_channels) {
    const auto number = static_cast<int>(further.size() + 1);
    further.push_back({{fixed, number, channel.fixed}, {moving, number, channel.moving}, channel.weight});
  }
  const Problem problem{
      device, options, levels, workspace, fixed, moving, observer, further, std::get_if<Field>(&pair.start)};
  summary.seconds.transfer = lap();

  prepare_both(fixed, moving, options);
  for (ChannelPyramids& channel : further) prepare_both(channel.fixed, channel.moving, options);
  const std::vector<ChannelUse> uses = uses_of(problem);
  result.looseness = uses[0].looseness;
  summary.seconds.solve = lap();

  summary.alignment = checked_alignment(pair, [&] { return find_alignment(problem); });
  summary.seconds.affine = lap();

  solve_deformation(problem, uses, summary.alignment, wanted.energies ? &summary.energies : nullptr);
  const Planes exported = export_field(problem, pair.fixed.grid, summary.alignment);
  summary.seconds.solve += lap();

  result.field = read_packed_field(problem, pair.fixed.grid);
  summary.seconds.transfer += lap();

  derive_results(problem, pair, exported, wanted, result);
  assess_similarity(problem, summary);
  summary.seconds.measure = lap();

  for (const Level& level : levels) summary.levels.push_back(level.fixed.size);
  summary.half_storage = workspace.format() == Format::Half;
  summary.peak_device_bytes = device.take_peak_bytes();
  return result;
}

}  // namespace

Format storage_for(Precision precision, const DeviceInfo& device) {
  return precision == Precision::Half || (precision == Precision::Auto && device.is_gpu) ? Format::Half : Format::Float;
}

Registration register_pair(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                           const Observer& observer) {
  const SolvePair solve = [&](const auto& own_pair, const auto& own_options, const auto& own_wanted,
                              const auto& own_observer) {
    return (needs_blocks(device, own_pair, own_options, own_wanted) ? register_in_blocks : register_whole)(
        device, own_pair, own_options, own_wanted, own_observer);
  };
  Registration result = solve_with_better_edges(solve, pair, options, wanted, observer);
  const Stopwatch watch;
  if (wanted.warped && !result.warped) add_warped_by_chain(device, pair, wanted.fill, result);
  summarise_inputs(pair, result.summary);
  result.summary.seconds.measure += watch.seconds();
  return result;
}

}  // namespace voxflow
