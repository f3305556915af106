#include "jobs/tuner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/self_test/warm_up.h"
#include "solver/self_test/workload.h"

namespace voxflow {
namespace {

/// The fastest shapes found so far within one schedule and memory layout.
struct Mixture {
  Tuning tuning;
  std::map<std::string, double> seconds{};

  void take_faster_kernels(const Tuning& candidate, const std::vector<KernelTime>& times) {
    for (const KernelTime& time : times) {
      if (seconds.contains(time.name) && seconds[time.name] <= time.seconds) continue;
      seconds[time.name] = time.seconds;
      tuning.kernel_shapes[time.name] = candidate.shape_of(time.name);
      if (time.name == "iterate") tuning.fused_iterations = candidate.fused_iterations;
    }
  }

  double total_seconds() const {
    double total = 0;
    for (const auto& [name, kernel_seconds] : seconds) total += kernel_seconds;
    return total;
  }
};

/// The fields after one iteration on each of two levels and, to reach every stage of a fused pass, after five on one.
std::vector<float> probe(Device& device, Options options) {
  // Rounding may tip the choices that these two make.
  options.align = Align::None;
  options.search = 0;
  options.warps = {{1}};
  std::vector<float> values;
  for (const int iterations : {1, 5}) {
    options.iterations = {{iterations}};
    options.max_levels = iterations == 1 ? 2 : 1;
    const Field field = register_pair(device, synthetic_pair({71, 45, 37}), options).field;
    for (const std::span<const float> component : field.components())
      values.insert(values.end(), component.begin(), component.end());
  }
  return values;
}

void require_agreement(const std::vector<float>& found, const std::vector<float>& expected, Format format) {
  const double rounding = format == Format::Half ? 1e-2 : 1e-3;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    if (!(difference <= rounding)) throw DeviceError(fmt::format("its field differs by {:.2g} voxel", difference));
  }
}

std::string name_of(const Tuning& tuning) {
  const auto shape = [](const Shape& each) {
    return fmt::format("{} by {} work-items", to_string(each.tile), voxel_count(each.group));
  };
  std::string name = fmt::format("{} {}", to_string(tuning.schedule), shape(tuning.shape));
  if (tuning.schedule != Schedule::Fused) return name;
  return fmt::format("{}, {} iterations on {}", name, tuning.fused_iterations, shape(tuning.shape_of("iterate")));
}

}  // namespace

Tuning find_best_tuning(const DeviceInfo& info, const std::vector<Tuning>& candidates, const Options& options, int side,
                        const Warn& tell) {
  const Format format = storage_for(options.precision, info);
  const Pair pair = synthetic_pair({side, side, side});
  Device portable(info, choose_tuning(info, Schedule::Tiles, {}), {});
  self_test(portable, test_scope(options));
  const std::vector<float> expected = probe(portable, options);

  std::map<std::pair<Schedule, bool>, Mixture> mixtures;
  for (const Tuning& candidate : candidates) {
    try {
      Device device(info, candidate, {.profile = true});
      require_agreement(probe(device, options), expected, format);
      warm_up(device, options, {});
      const double seconds = register_pair(device, pair, options).summary.seconds.solve;
      const std::vector<KernelTime> times = device.take_profile();
      mixtures.try_emplace({candidate.schedule, candidate.bricks()}, Mixture{candidate})
          .first->second.take_faster_kernels(candidate, times);
      tell(fmt::format("{}: {:.1f} ms, most of it in {} ({:.1f} ms)", name_of(candidate), 1e3 * seconds, times[0].name,
                       1e3 * times[0].seconds));
    } catch (const DeviceError& error) {
      tell(fmt::format("{}: discarded, as {}", name_of(candidate), error.what()));
    }
  }
  if (mixtures.empty()) throw DeviceError("no variant of the kernels works on " + info.name);
  Tuning best = std::ranges::min_element(mixtures, {}, [](const auto& entry) {
                  return entry.second.total_seconds();
                })->second.tuning;
  Device device(info, best, {});
  require_agreement(probe(device, options), expected, format);
  return best;
}

}  // namespace voxflow
