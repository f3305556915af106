#include "solver/registration.h"

#include "solver/edge_trial.h"
#include "solver/inputs_summary.h"
#include "solver/memory/memory_plan.h"
#include "solver/noise_trial.h"
#include "solver/options/choice.h"
#include "solver/pyramid/noise.h"
#include "solver/shading/shading_trial.h"
#include "solver/stages.h"

namespace voxflow {
namespace {

Registration register_once(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                           const Observer& observer) {
  StageClock clock{device};
  device.take_peak_bytes();
  std::optional<Arena> arena;
  if (const std::optional<ArenaPlan> plan = plan_resident_job(device, pair, options, wanted))
    arena.emplace(device, *plan);
  const SolverJob job{device, options, storage_for(options.precision, device.info()), arena.has_value()};
  Registration result = run_stages(job, pair, wanted, observer, clock);
  result.summary.peak_device_bytes = device.take_peak_bytes();
  return result;
}

Registration register_for_noise(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                                const Observer& observer) {
  const SolvePair once = [&](const auto&... arguments) { return register_once(device, arguments...); };
  const auto solve = [&](const Options& own, const Observer& told) {
    return solve_with_better_edges(once, pair, own, wanted, told);
  };
  const Stopwatch watch;
  const std::optional<Noise> noise =
      options.measure_noise && !device.is_rehearsing() ? estimate_noise(pair) : std::nullopt;
  if (noise && noise->is_heavy() && (options.deforms() || options.searches_pose())) {
    Options plain = options;
    plain.measure_noise = false;
    const auto solve_plainly = [&](const Observer& told) { return solve(plain, told); };
    if (std::optional<Registration> result = unless_detail_is_noise(device, pair, observer, solve_plainly))
      return std::move(*result);
  }
  const double noise_seconds = watch.seconds();
  Registration result = solve(noise ? suited_to_noise(options, *noise) : options, observer);
  result.summary.seconds.solve += noise_seconds;
  return result;
}

}  // namespace

Format storage_for(Precision precision, const DeviceInfo& device) {
  return precision == Precision::Half || (precision == Precision::Auto && device.is_gpu) ? Format::Half : Format::Float;
}

Registration register_pair(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                           const Observer& observer) {
  const auto solve = [&](const Pair& own, const Observer& told) {
    return register_for_noise(device, own, options, wanted, told);
  };
  // The mixed residual compares plain intensities too.
  const bool fears_shading = options.residual == Residual::Mixed && options.deforms() && !device.is_rehearsing();
  Registration result = fears_shading ? solve_without_shading(pair, observer, solve) : solve(pair, observer);
  const Stopwatch watch;
  device.take_peak_bytes();
  complete_results(device, pair, wanted, result);
  summarise_inputs(pair, result.summary);
  result.summary.peak_device_bytes = std::max(result.summary.peak_device_bytes, device.take_peak_bytes());
  result.summary.seconds.measure += watch.seconds();
  return result;
}

}  // namespace voxflow
