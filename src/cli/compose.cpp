#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command compose_command() {
  return {"compose", "not built yet", {"compose", ""}, [](const Arguments&) {
            throw UsageError("compose is not built yet");
          }};
}

}  // namespace voxflow
