#include "runtime/warm_jobs.h"

#include <fmt/core.h>

#include "core/image/background.h"
#include "core/stopwatch.h"
#include "field/jacobian.h"

namespace voxflow {

ReportedRegistration register_in_memory(const DeviceOptions& device, const Pair& pair, const NamedSettings& given,
                                        const Wanted& wanted, const std::function<void(double)>& progress) {
  const Stopwatch watch;
  Settings settings = settings_from({given.begin(), given.end()});
  if (!std::holds_alternative<std::monostate>(pair.start)) settings.use_init();
  PairNames names{{{"fixed", "moving"}}};
  for (std::size_t number = 2; number < pair.further_channels.size() + 2; ++number)
    names.channels.push_back({fmt::format("fixed of channel {}", number), fmt::format("moving of channel {}", number)});
  ReportedRegistration result{};
  with_warm_device(device, settings.options().precision, [&](Device& warm) {
    const double start_seconds = watch.seconds();
    result = register_and_report(warm, pair, names, settings, wanted, {{}, progress});
    result.report.summary.seconds.start = start_seconds;
  });
  result.report.summary.seconds.total = watch.seconds();
  return result;
}

Image warp_in_memory(const DeviceOptions& device, const Named<Image>& image, const Field& field,
                     const ApplyOptions& options, const Warn& warn, const Warn& note) {
  std::vector<std::string> warnings;
  const Warn keep = [&](const std::string& warning) { warnings.push_back(warning); };
  Applied applied;
  with_warm_device(device, {},
                   [&](Device& warm) { applied = apply_to(warm, {field}, image, field.grid, options, keep); });
  if (image.padding && note) note(padding_note(padded_voxels(image), *image.padding));
  if (!applied.meets_input) warn("the field points wholly outside the image, so the result holds only the fill value");
  for (const std::string& warning : warnings) warn(warning);
  return applied.image;
}

Volume jacobian_in_memory(const DeviceOptions& device, const Field& field) {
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
