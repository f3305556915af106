#include "support/configurations.h"

#include <map>
#include <stdexcept>

#include "support/full_run.h"

namespace voxflow {

namespace {

const std::vector<Configuration>& all_configurations() {
  const DeviceOptions rows{.schedule = Schedule::Rows};
  const DeviceOptions direct{.schedule = Schedule::Direct};
  const DeviceOptions fused{.schedule = Schedule::Fused};
  const DeviceOptions tiles{.schedule = Schedule::Tiles, .tile = Size3{8, 8, 8}};
  const DeviceOptions wide_tiles{.schedule = Schedule::Tiles, .tile = Size3{32, 4, 4}};
  static const std::vector<Configuration> all{
      {"rows", rows},
      {.name = "direct", .options = direct, .is_rare = true},
      {.name = "direct_half", .options = direct, .format = Format::Half, .is_rare = true},
      {"fused", fused},
      {"fused_half", fused, Format::Half},
      {"tiles", tiles},
      {"tiles_half", tiles, Format::Half},
      {.name = "wide_tiles", .options = wide_tiles, .stencils_only = true, .is_rare = true},
  };
  return all;
}

}  // namespace

const std::vector<Configuration>& configurations() {
  static const std::vector<Configuration> chosen = [] {
    std::vector<Configuration> all = all_configurations();
    std::erase_if(all, [](const Configuration& candidate) { return candidate.is_rare && !is_full_run(); });
    return all;
  }();
  return chosen;
}

const Configuration& configuration(std::string_view name) {
  for (const Configuration& candidate : all_configurations()) {
    if (candidate.name == name) return candidate;
  }
  throw std::invalid_argument("there is no configuration " + std::string(name));
}

Device& shared_device(const Configuration& configuration) {
  // Never destroyed: at exit, the driver's own statics may go first.
  static auto& devices = *new std::map<std::pair<std::optional<Schedule>, std::optional<Size3>>, Device>;
  const DeviceOptions& options = configuration.options;
  return devices.try_emplace({options.schedule, options.tile}, options).first->second;
}

}  // namespace voxflow
