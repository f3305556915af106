#include "runtime/warm_jobs.h"

#include <fmt/core.h>

#include "core/image/background.h"
#include "core/stopwatch.h"
#include "field/jacobian.h"
#include "jobs/benchmark.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"
#include "solver/registration.h"

namespace voxflow {
namespace {

Options options_for(const Pair& pair, NamedSettings settings) {
  const auto name = settings.extract("preset");
  Options options = name ? preset(name.mapped()) : Options{};
  const bool has_start = !std::holds_alternative<std::monostate>(pair.start);
  if (has_start) options.align = Align::None;
  for (const auto& [key, value] : settings) set_option(options, key, value);
  if (has_start && options.align != Align::None) throw UsageError("init takes the place of align; give only one");
  return options;
}

}  // namespace

ReportedRegistration register_in_memory(const DeviceRequest& device, const Pair& pair, const NamedSettings& settings,
                                        const Wanted& wanted, const std::function<void(double)>& progress) {
  const Stopwatch watch;
  const Options options = options_for(pair, settings);
  ReportedRegistration result{};
  RunReport& report = result.report;
  const Warn record = [&](const std::string& warning) { report.warnings.push_back(warning); };
  try {
    with_warm_device(device, options.precision, [&](Device& warm) {
      const double start_seconds = watch.seconds();
      result.registration = register_pair(warm, pair, options, wanted, {record, progress});
      report.device = describe_device(warm);
      report.summary = result.registration.summary;
      report.summary.seconds.start = start_seconds;
    });
  } catch (const UnusableVolume& error) {
    const std::string channel = error.channel == 0 ? "" : fmt::format(" of channel {}", error.channel + 1);
    throw DataError((error.role == Role::Fixed ? "fixed" : "moving") + channel, error.what());
  } catch (const UnusableStart& error) {
    throw DataError("init", error.what());
  }
  report.options = option_values(options);
  report.summary.seconds.total = watch.seconds();
  return result;
}

Image warp_in_memory(const DeviceRequest& device, const Image& image, Field field, const ApplyOptions& options,
                     const Warn& warn, const Warn& note) {
  const Grid grid = field.grid;
  const Chain chain{std::move(field)};
  Applied applied;
  with_warm_device(device, {}, [&](Device& warm) { applied = apply_chain(warm, chain, image, grid, options); });
  if (image.padding && note) note(padding_note(padded_voxels(image), *image.padding));
  if (!applied.meets_input) warn("the field points wholly outside the image, so the result holds only the fill value");
  if (applied.clipped > 0)
    warn(fmt::format("{} values did not fit {} and were clipped or rounded", applied.clipped,
                     name_of(applied.image.type)));
  return applied.image;
}

Volume jacobian_in_memory(const DeviceRequest& device, const Field& field) {
  Volume determinants;
  with_warm_device(device, {}, [&](Device& warm) { determinants = jacobian_of(warm, field); });
  return determinants;
}

Interpolation interpolation_named(const std::string& name) {
  if (const std::optional<Interpolation> found = parse_interpolation(name)) return *found;
  throw UsageError(
      fmt::format("interpolation is '{}', but must be one of nearest, linear, cubic, quintic, label", name));
}

}  // namespace voxflow
