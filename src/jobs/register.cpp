#include "jobs/register.h"

#include "core/stopwatch.h"
#include "jobs/benchmark.h"
#include "jobs/confidence.h"
#include "jobs/guidance_checks.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

Options options_for(const Pair& pair, Settings settings) {
  // Outlines can show that an organ has a fraction of its partner's size, which images alone should not be trusted for.
  constexpr double guard_under_labels = 0.2;
  if (pair.guidance.labels && settings.options().guard_jacobian > guard_under_labels)
    settings.given.try_emplace("guard_jacobian", guard_under_labels);
  return settings.options();
}

/// For one of several equal passes.
std::function<void(double)> progress_of_pass(const Observer& observer, int pass, int passes) {
  if (!observer.progress) return {};
  return [&observer, pass, passes](double done) { observer.progress((pass + done) / passes); };
}

}  // namespace

void naming_inputs(const PairNames& names, const std::function<void()>& work) {
  try {
    work();
  } catch (const UnusableVolume& error) {
    const int side = error.role == Role::Fixed ? 0 : 1;
    const std::string& mask = names.masks[side];
    throw DataError(names.channels.at(error.channel)[side], error.what() + (mask.empty() ? "" : ", " + mask));
  } catch (const UnusableStart& error) {
    throw DataError(names.init, error.what());
  } catch (const DataError& error) {
    const auto& [fixed, moving] = names.channels[0];
    throw DataError(fixed == moving ? fixed : fixed + " and " + moving, error.what());
  }
}

decltype(Pair::start) as_start(Transform transform) {
  if (const auto* const map = std::get_if<Affine>(&transform)) return *map;
  return std::get<Field>(std::move(transform));
}

ReportedRegistration register_and_report(Device& device, const Pair& pair, const PairNames& names,
                                         const Settings& settings, const Wanted& wanted, const Observer& observer) {
  if (settings.affine_only && std::holds_alternative<Field>(pair.start))
    throw UsageError(setting("affine_only") + " cannot start from a field");
  Registration result;
  RunReport report;
  const Warn record = [&](const std::string& warning) {
    report.warnings.push_back(warning);
    if (observer.warn) observer.warn(warning);
  };
  const Options options = options_for(pair, settings);
  if (wanted.confidence && !options.deforms())
    throw UsageError(setting("confidence") + " needs a run that deforms, as it compares the two directions");
  Pair guided = pair;
  check_guidance(guided, options, record);
  // Guidance overrules a preset that keeps the headers, but not a user who does.
  if (settings.given.contains("align") && !options.searches_pose()) guided.guidance.gives_start = false;
  naming_inputs(names, [&] {
    const int passes = wanted.confidence ? 2 : 1;
    result = register_pair(device, guided, options, wanted, {record, progress_of_pass(observer, 0, passes)});
    if (!wanted.confidence) return;
    const Stopwatch watch;
    result.confidence = confidence_of(device, guided, result, progress_of_pass(observer, 1, passes));
    result.summary.seconds.measure += watch.seconds();
  });
  check_guidance_met(device, guided.guidance, result, record);
  report.device = describe_device(device);
  report.options = option_values(result.options);
  report.summary = result.summary;
  report.profile = device.take_profile();
  return {std::move(result), report};
}

}  // namespace voxflow
