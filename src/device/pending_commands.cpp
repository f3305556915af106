#include "device/pending_commands.h"

#include <fmt/core.h>

#include <utility>

namespace voxflow {

cl::Event* PendingCommands::event_for(std::string_view name) {
  return is_enabled_ ? &pending_.emplace_back(Pending{std::string(name)}).event : nullptr;
}

void PendingCommands::require_success() {
  for (const Pending& command : std::exchange(pending_, {})) {
    // One that could not be queued has been reported already.
    if (command.event() == nullptr) continue;
    if (const cl_int status = command.event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); status < 0) {
      const std::string name = fmt::format("'{}'", command.name);
      throw DeviceError("running on the device: " + describe(cl::Error(status, name.c_str())));
    }
  }
}

}  // namespace voxflow
