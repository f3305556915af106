#include "support/configurations.h"

#include <map>
#include <stdexcept>

namespace voxflow {

const std::vector<Configuration>& configurations() {
  const DeviceOptions rows{.schedule = Schedule::Rows};
  const DeviceOptions direct{.schedule = Schedule::Direct};
  const DeviceOptions fused{.schedule = Schedule::Fused};
  const DeviceOptions tiles{.schedule = Schedule::Tiles, .tile = Size3{8, 8, 8}};
  const DeviceOptions wide_tiles{.schedule = Schedule::Tiles, .tile = Size3{32, 4, 4}};
  static const std::vector<Configuration> all{
      {"rows", rows},
      {"direct", direct},
      {"direct_half", direct, Format::Half},
      {"fused", fused},
      {"fused_half", fused, Format::Half},
      {"tiles", tiles},
      {"tiles_half", tiles, Format::Half},
      {.name = "wide_tiles", .options = wide_tiles, .stencils_only = true},
  };
  return all;
}

const Configuration& configuration(std::string_view name) {
  for (const Configuration& candidate : configurations()) {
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
